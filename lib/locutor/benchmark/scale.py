"""What each command costs as users meet it, on a usual input and on ten times that.

python -m locutor.benchmark.scale CORPUS MODEL
"""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

from locutor.benchmark.every_method import part_of
from locutor.benchmark.race import write_table
from locutor.benchmark.trial_files import write_lines, write_scored_trials
from locutor.corpus.speech import read_corpus
from locutor.io.audio import read
from locutor.io.utterance import Utterance
from locutor.seeds import generator

TABLE = Path("results/command-costs.tsv")
SYSTEMS = "systems={map: {}, fa: {scorer: eigenchannel}}"
VECTORS = "system={vector: average, scorer: cosine}"
# A child's peak of memory starts from its parent's, so a small parent stands between.
MEASURE = """import json, resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(json.dumps([time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10]))"""

Roles = Mapping[str, Sequence[Utterance]]
Row = dict[str, str | int]


def timed(folder: Path, what: str, *words: str) -> Row:
    """The wall time of a `locutor` command, and the most memory that any one of its processes took."""
    command = [sys.executable, "-c", MEASURE, sys.executable, "-m", "locutor", *words]
    seconds, megabytes = json.loads(subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout)
    print(f"{words[0]:10}{what:70}{seconds:7.2f} s{megabytes:6} MB", flush=True)
    return {"command": words[0], "input": what, "seconds": f"{seconds:.2f}", "megabytes": megabytes}


def write_manifest(path: Path, roles: Roles) -> None:
    rows = [(u.id, u.path, u.speaker, u.session, u.sex, role) for role, own in roles.items() for u in own]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter="\t").writerows([("utterance", "path", "speaker", "session", "sex", "role"), *rows])


def copied(roles: Roles, copies: int) -> Roles:
    """Each copy is the same audio under other speakers' names: right for timing, and meaningless for accuracy."""
    return {
        role: [replace(u, id=f"{copy}-{u.id}", speaker=f"{copy}-{u.speaker}") for copy in range(copies) for u in own]
        for role, own in roles.items()
    }


def write_sparse_trials(folder: Path, roles: Roles, models: int, trials: int) -> None:
    """The files `enrolment` and `trials`. Each model is one recording."""
    names, tests = np.array([f"m{i}" for i in range(models)], object), np.array([u.id for u in roles["test"]], object)
    write_lines(folder / "enrolment", names, np.resize([u.id for u in roles["enrol"]], models))
    model, test = np.divmod(generator("sparse trials").choice(models * len(tests), trials, replace=False), len(tests))
    write_lines(folder / "trials", names[model], tests[test])


def recipe_commands(folder: Path, roles: Roles) -> Iterator[Row]:
    one = "--config", "corpus=1.tsv"
    yield timed(folder, "fa, mf and lnorm on the corpus, from nothing", "run", *one)
    yield timed(folder, "the same again, with nothing to do", "run", *one)
    sweep = f"sweep={{scorer.relevance: {[*range(1, 51)]}, ubm.gaussians: [64, 128, 256, 512]}}"
    yield timed(folder, "planning a sweep of 200 systems", "run", "-n", *one, "run=evaluate", sweep)
    shutil.rmtree(folder / "results")
    yield timed(folder, "the stages of that run", "clean", "--yes")
    for name, what in (("tenth", "a tenth of the corpus"), ("1", "the corpus")):
        shutil.rmtree(folder / "exp")
        yield timed(folder, what, "check", f"{name}.tsv")
        yield timed(folder, f"{what}, once checked", "features", f"features-{name}", "--config", f"corpus={name}.tsv")
    for size, what in ((1, "the corpus"), (10, "ten times the corpus")):
        shutil.rmtree(folder / "exp")
        corpus = "--config", f"corpus={size}.tsv"
        yield timed(folder, f"GMM-UBM and eigenchannel on {what}, from nothing", "run", *corpus, SYSTEMS)
    listed = "--config", "corpus=10.tsv", "run=evaluate", "trials=trials", "enrolment=enrolment"
    for models, trials in ((4000, 60_000), (40_000, 600_000)):
        write_sparse_trials(folder, copied(roles, 10), models, trials)
        yield timed(
            folder, f"then GMM-UBM, {models:,} models, {trials:,} sparse trials", "run", *listed, f"name=gmm-{models}"
        )
        yield timed(folder, "the same by the cosine of vectors", "run", *listed, f"name=cosine-{models}", VECTORS)
    for trials in (1_250_000, 12_500_000):
        write_sparse_trials(folder, copied(roles, 10), 40_000, trials)
        yield timed(folder, f"planning a list of {trials:,} trials", "run", "-n", *listed)
    shutil.rmtree(folder / "exp")


def system_commands(folder: Path, roles: Roles, model: str) -> Iterator[Row]:
    for name, what in (("tenth", "a tenth of the corpus"), ("1", "the corpus")):
        yield timed(folder, f"the default system, {what}", "export", f"{name}.system", "--config", f"corpus={name}.tsv")
    yield timed(folder, "the network", "quantise", "1.tsv", "--model", model, "--out", "fast.onnx")
    own, rate = [read(u)[0] for u in roles["background"][:200]], read(roles["background"][0])[1]
    for seconds in (30, 300):
        first, second, what = f"a{seconds}.wav", f"b{seconds}.wav", f"{seconds} s of speech"
        for name, parts in ((first, own), (second, own[::-1])):
            soundfile.write(folder / name, np.resize(np.concatenate(parts), seconds * rate), rate)
        yield timed(folder, what, "enrol", "1.system", "speakers", what, first)
        yield timed(folder, what, "verify", "1.system", "speakers", what, second)
        yield timed(folder, what, "identify", "1.system", "speakers", second)
        yield timed(folder, f"{what}, twice", "match", first, second, "--model", model)
        yield timed(folder, what, "degrade", first, f"noisy-{first}", "--method", "white")
        yield timed(folder, what, "enhance", f"noisy-{first}", f"enhanced-{first}")
    for count in (40, 400):
        tests = copied(roles, 1)["test"][:count]
        pairs = [f"{name} {test.id}\n" for name in {test.speaker for test in tests} for test in tests]
        (folder / "pairs").write_text("".join(pairs))
        what = f"{count} tests and their speakers, {len(pairs):,} trials"
        yield timed(folder, what, "score", "1.system", "1.tsv", "pairs", "--out", f"{count}.tsv")


def score_commands(folder: Path) -> Iterator[Row]:
    for count in (1_000_000, 10_000_000):
        write_scored_trials(folder, count)
        what = f"{count:,} simulated trials"
        yield timed(folder, what, "eval", "scores", "key")
        yield timed(folder, f"{what}, without intervals", "eval", "scores", "key", "--resamples", "0")
        yield timed(folder, f"{what}, twice", "compare", "scores", "scores", "key")
        yield timed(folder, what, "calibrate", "scores", "--key", "key", "--out", f"{count}.calibration")


def main(folder: Path, corpus: str, model: str) -> None:
    speech = read_corpus(corpus)
    roles, tenth = speech.roles(), part_of(speech, 10).roles()
    for name, own in {"tenth": tenth, "1": copied(roles, 1), "10": copied(roles, 10)}.items():
        write_manifest(folder / f"{name}.tsv", own)
    rows = [timed(folder, "", word) for word in ("--help", "methods", "init")]
    rows += [*score_commands(folder), *recipe_commands(folder, roles)]
    write_table(TABLE, [*rows, *system_commands(folder, roles, str(Path(model).absolute()))])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
