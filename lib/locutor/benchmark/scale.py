"""What the commands cost as users meet them, up to ten times a corpus: `python -m locutor.benchmark.scale CORPUS`."""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from locutor.corpus.load import load_corpus
from locutor.corpus.protocol.build import make_protocol
from locutor.corpus.settings import CorpusSettings
from locutor.io.utterance import Utterance
from locutor.seeds import generator

MODELS, TRIALS_PER_MODEL = 40_000, 15
SYSTEMS = "systems={map: {}, fa: {scorer: eigenchannel}}"


def timed(folder: Path, what: str, *words: str) -> None:
    """Print the wall time of a `locutor` command, and the most memory that one of its new stages took."""
    before, start = set(folder.glob("exp/*/*/done.json")), time.perf_counter()
    subprocess.run([sys.executable, "-m", "locutor", *words], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    seconds, new = time.perf_counter() - start, set(folder.glob("exp/*/*/done.json")) - before
    peak, rule = max(((json.loads(path.read_bytes())["peak_mb"], path.parts[-3]) for path in new), default=(0, ""))
    print(
        f"{what:58}{seconds:7.2f} s" + (f"{len(new):5} stages, at most {peak} MB ({rule})" if new else ""), flush=True
    )


def forget(folder: Path) -> None:
    for made in ("exp", "results", ".snakemake"):
        shutil.rmtree(folder / made, ignore_errors=True)


def write_manifest(path: Path, parts: Iterable[tuple[str, Iterable[Utterance]]]) -> None:
    """Each part is a role and its utterances."""
    rows = [(u.id, u.path, u.speaker, u.session, u.sex, role) for role, own in parts for u in own]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter="\t").writerows([("utterance", "path", "speaker", "session", "sex", "role"), *rows])


def copied(roles: Mapping[str, Sequence[Utterance]], copies: int) -> Iterator[tuple[str, list[Utterance]]]:
    """Each copy is the same audio under other speakers' names: right for timing, and meaningless for accuracy."""
    for copy in range(copies):
        for role, own in roles.items():
            yield role, [replace(u, id=f"{copy}-{u.id}", speaker=f"{copy}-{u.speaker}") for u in own]


def write_sparse_trials(folder: Path, roles: Mapping[str, Sequence[Utterance]], copies: int) -> None:
    enrol, test = (
        [(f"{c}-{u.id}", (c, u.speaker)) for c in range(copies) for u in roles[r]] for r in ("enrol", "test")
    )
    rng, models = generator("sparse trials"), [enrol[number % len(enrol)] for number in range(MODELS)]
    (folder / "enrolment").write_text("".join(f"m{i} {name}\n" for i, (name, _) in enumerate(models)))
    with (folder / "trials").open("w") as file:
        for number, (_, speaker) in enumerate(models):
            for name, other in (test[i] for i in rng.choice(len(test), TRIALS_PER_MODEL, replace=False)):
                file.write(f"m{number} {name} {'target' if other == speaker else 'nontarget'}\n")


def main(folder: Path, source: str) -> None:
    settings = CorpusSettings(corpus=source)
    corpus = load_corpus(settings, Path("data"), Path("exp/corpus"))
    split = make_protocol(corpus, settings).evaluation
    ids = {"background": split.background, "enrol": sum(split.models.values(), ()), "test": split.trials.tests}
    roles = {role: [corpus.utterances[each] for each in own] for role, own in ids.items()}
    write_manifest(folder / "one.tsv", copied(roles, 1))
    write_manifest(folder / "ten.tsv", copied(roles, 10))
    write_sparse_trials(folder, roles, 10)
    one, ten = ("--config", "corpus=one.tsv"), ("--config", "corpus=ten.tsv")

    for cores in "12":
        forget(folder)
        timed(folder, f"fa, mf and lnorm from nothing, -c {cores}", "run", "-c", cores, *one)
    timed(folder, "the same again, with nothing to do", "run", *one)
    sweep = f"sweep={{scorer.relevance: {[*range(1, 51)]}, ubm.gaussians: [64, 128, 256, 512]}}"
    timed(folder, "planning a sweep of 200 systems", "run", "-n", *one, "run=evaluate", sweep)
    timed(folder, "export of the default system, with its twin", "export", "system", *one)
    timed(folder, "enrol", "enrol", "system", "speakers", "someone", roles["enrol"][0].path)
    timed(folder, "verify", "verify", "system", "speakers", "someone", roles["test"][0].path)
    timed(folder, "--help", "--help")
    forget(folder)
    timed(folder, f"GMM-UBM and eigenchannel, {len(split.trials):,} trials", "run", *one, SYSTEMS)
    timed(folder, f"ten times the speech, {100 * len(split.trials):,} trials", "run", *ten, SYSTEMS)
    what = f"then GMM-UBM, {MODELS:,} models, {MODELS * TRIALS_PER_MODEL:,} sparse trials"
    timed(folder, what, "run", *ten, "run=evaluate", "trials=trials", "enrolment=enrolment")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
