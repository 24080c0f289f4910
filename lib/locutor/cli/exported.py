"""The commands that use an exported system on new recordings."""

import json
import math
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from locutor.errors import Refusal
from locutor.io.utterance import Utterance

if TYPE_CHECKING:
    from locutor.model.speakers import Speakers
    from locutor.model.trained import Scores, TrainedSystem

SystemFile = Annotated[Path, Argument(help="The file that `locutor export` wrote.")]
SpeakersFile = Annotated[Path, Argument(help="The file of enrolled speakers.")]
Name = Annotated[str, Argument(help="The speaker's name.")]
Audio = Annotated[list[Path], Argument(help="Recordings.")]
Channel = Annotated[int | None, Option(help="The channel to use, from 0.")]
Label = Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="A fact of the recordings, such as handset=h1.")]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE", help="A Python file with methods of your own. Repeat for more."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line, one for each recording.")]


def enrol(
    system: SystemFile,
    speakers: SpeakersFile,
    name: Name,
    audio: Audio,
    channel: Channel = None,
    label: Label = None,
    plugins: Plugins = None,
    replace: Annotated[bool, Option("--replace", help="Enrol anew a name that the file holds already.")] = False,
) -> None:
    """Make one speaker's model from their recordings, and add it to a file of speakers.

    \b
    Example:
      locutor enrol my.system my.speakers alice alice-1.wav alice-2.wav
    """
    if not name.strip() or not name.isprintable() or Path(name).suffix.lower() in (".wav", ".flac", ".sph", ".mp3"):
        raise Refusal(f"{name!r} is not a name. Give the speaker's name before the recordings.")
    enrolled = _loaded(system, plugins).enrol({name: _recordings(audio, channel)}, _labels(label))
    everyone = enrolled.add_to(speakers, replace)
    print(f"Enrolled {name}. Recordings: {len(audio)}. Speakers in {speakers}: {len(everyone.names):,}.")


def verify(
    system: SystemFile,
    speakers: SpeakersFile,
    name: Name,
    audio: Audio,
    channel: Channel = None,
    label: Label = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Print the log-likelihood ratio that each recording is of an enrolled speaker, and its raw score.

    The ratio's logarithm is natural. Above 0, the recording favours that speaker over another.

    \b
    Example:
      locutor verify my.system my.speakers alice unknown.wav
    """
    trained, enrolled = _opened(system, speakers, plugins)
    scores = trained.score(enrolled.only([name]), _recordings(audio, channel), _labels(label))
    for column, path in enumerate(audio):
        result = _result(name, scores, 0, column)
        print(json.dumps({"recording": str(path), **result}) if as_json else f"{path}  {name}  {_figures(result)}")


def identify(
    system: SystemFile,
    speakers: SpeakersFile,
    audio: Audio,
    threshold: Annotated[
        float | None,
        Option(help="The ratio, or uncalibrated the score, below which nobody is named. [default: ln(speakers)]"),
    ] = None,
    top: Annotated[int, Option(min=1, help="How many speakers to list.")] = 5,
    channel: Channel = None,
    label: Label = None,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Rank the enrolled speakers for each recording, and name the best unless it may be a stranger.

    At the default threshold, the best speaker is as probable as a stranger, if half of all recordings are strangers'.

    \b
    Example:
      locutor identify my.system my.speakers unknown.wav --threshold 3
    """
    if threshold is not None and not math.isfinite(threshold):
        raise Refusal(f"--threshold {threshold}: give a finite number.")
    trained, enrolled = _opened(system, speakers, plugins)
    scores = trained.score(enrolled, _recordings(audio, channel), _labels(label))
    if threshold is None and scores.llr is not None:
        threshold = math.log(len(enrolled.names))
    values = scores.raw if scores.llr is None else scores.llr
    for column, path in enumerate(audio):
        order = (-values[:, column]).argsort(kind="stable")[:top]
        ranking = [_result(enrolled.names[row], scores, row, column) for row in order]
        best = ranking[0]["speaker"] if threshold is None or values[order[0], column] >= threshold else None
        found = {"recording": str(path), "speaker": best, "threshold": threshold, "ranking": ranking}
        print(json.dumps(found) if as_json else _ranking(found))


def say_notes(trained: "TrainedSystem") -> None:
    from locutor.model.trained import UNCALIBRATED

    for note in [*trained.notes, *([] if trained.calibration is not None else [UNCALIBRATED])]:
        print(f"Note: {note}", file=sys.stderr)


def _loaded(system: Path, plugins: Sequence[Path] | None) -> "TrainedSystem":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before NumPy loads: these products are too small to share
    from locutor.methods.plugins.loading import load_plugins
    from locutor.model.trained import TrainedSystem

    load_plugins(plugins or ())
    return TrainedSystem.load(system)


def _opened(system: Path, speakers: Path, plugins: Sequence[Path] | None) -> tuple["TrainedSystem", "Speakers"]:
    trained = _loaded(system, plugins)
    from locutor.model.speakers import Speakers

    enrolled = Speakers.load(speakers)
    enrolled.check(trained.digest, speakers)
    say_notes(trained)
    return trained, enrolled


def _recordings(audio: Sequence[Path], channel: int | None) -> list[Utterance]:
    return [Utterance(str(path), str(path), "", channel=channel) for path in audio]


def _labels(assignments: Sequence[str] | None) -> dict[str, str | float]:
    """As in a manifest, measurements in dB are numbers and all else is text."""
    labels: dict[str, str | float] = {}
    for text in assignments or ():
        name, _, value = text.partition("=")
        try:
            labels[name] = float(value) if name.endswith("_db") else value
        except ValueError:
            raise Refusal(f"--label {text}: {name} must be a number.") from None
        if not name or not value:
            raise Refusal(f"--label {text}: write NAME=VALUE.")
    return labels


def _result(name: str, scores: "Scores", row: int, column: int) -> dict[str, Any]:
    llr = None if scores.llr is None else float(scores.llr[row, column])
    return {"speaker": name, "llr": llr, "score": float(scores.raw[row, column])}


def _figures(result: dict[str, Any]) -> str:
    ratio = "uncalibrated" if result["llr"] is None else f"LLR {result['llr']:+7.2f}"
    return f"{ratio}  raw score {result['score']:+.6f}"


def _ranking(found: dict[str, Any]) -> str:
    limit = "no --threshold, so strangers are not told apart"
    if found["threshold"] is not None:
        limit = f"threshold {found['threshold']:.2f}"
    width = max(len(each["speaker"]) for each in found["ranking"])
    rows = (f"{rank:4}  {each['speaker']:{width}}  {_figures(each)}" for rank, each in enumerate(found["ranking"], 1))
    return "\n".join([f"{found['recording']}: {found['speaker'] or 'none of the enrolled speakers'} ({limit})", *rows])
