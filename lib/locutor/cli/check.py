"""`locutor check`: a corpus's summary and all its faults, with nothing trained."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer


def check(
    path: Annotated[str, typer.Argument(help="A corpus folder, a manifest, sample or librispeech.")],
    layout: Annotated[str, typer.Option(help="Such as tree, kaldi or voxceleb, if auto is wrong.")] = "auto",
    pattern: Annotated[str | None, typer.Option(help="A regular expression whose named groups are columns.")] = None,
    trials: Annotated[str | None, typer.Option(help="A trial list: Kaldi, VoxCeleb or ALIZE NDX.")] = None,
    enrolment: Annotated[str | None, typer.Option(help="A list of models and their utterances.")] = None,
    background: Annotated[str | None, typer.Option(help="A separate training corpus.")] = None,
    allow_commands: Annotated[bool, typer.Option("--allow-commands", help="Run the commands in wav.scp.")] = False,
    on_bad_audio: Annotated[str, typer.Option(help="refuse, or skip to see the corpus without it.")] = "refuse",
    channel: Annotated[int | None, typer.Option(help="The channel of stereo files, from 0.")] = None,
    raw_rate: Annotated[int | None, typer.Option(help="Read headerless files as 16-bit audio at this rate.")] = None,
) -> None:
    """Summarise a corpus and list everything wrong with it, without training anything.

    Example: locutor check corpora/voxceleb1 --trials veri_test.txt
    """
    from locutor.corpus.load import load_corpus
    from locutor.corpus.protocol.build import make_protocol
    from locutor.corpus.settings import CorpusSettings
    from locutor.corpus.suspects import list_suspects

    given = {
        "corpus": path,
        "layout": layout,
        "pattern": pattern,
        "trials": trials,
        "enrolment": enrolment,
        "background": background,
        "allow_commands": allow_commands,
        "on_bad_audio": on_bad_audio,
        "channel": channel,
        "raw": None if raw_rate is None else {"rate": raw_rate},
    }
    settings = CorpusSettings.parse(given, "")
    with TemporaryDirectory(prefix="locutor-") as scratch:  # a check leaves nothing behind but a download
        corpus = load_corpus(settings, Path("data"), Path(scratch))
        suspects = list_suspects(list(corpus.utterances.values()))
    print(corpus.description, "", *_aligned(corpus.summary), "", *corpus.inferred, *corpus.notes, sep="\n")
    for fault in corpus.dropped.values():
        print(f"Dropped {fault}")
    print(*make_protocol(corpus, settings).notes, *suspects, sep="\n")
    print("No other faults." if corpus.dropped or suspects else "No faults.")


def _aligned(rows: Sequence[Mapping[str, object]]) -> list[str]:
    table = [list(rows[0]), *([str(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in table]
