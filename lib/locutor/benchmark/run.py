"""`./run.sh benchmark`: run every race, and write `results/benchmark.tsv`.

The races run in a process of their own, whose BLAS has one thread and chooses its own kernels, as the peers' does.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from locutor.benchmark import signals
from locutor.benchmark.kaldi import Kaldi, find_kaldi
from locutor.benchmark.models import model_races
from locutor.benchmark.race import Race, peak_flops
from locutor.benchmark.recipe import recipe_race
from locutor.benchmark.workload import Size, write_segments
from locutor.corpus.load import Corpus, load_corpus
from locutor.corpus.protocol.build import make_protocol
from locutor.engine.jobs import job_environment
from locutor.errors import Refusal
from locutor.files import atomically
from locutor.recipe.config import Config

TABLE = Path("results/benchmark.tsv")
LARGE = {"features": {"coefficients": 20}, "deltas": {"order": 2}}


def run_benchmark(settings: Mapping[str, Any]) -> int:
    if not (find_spec("noisereduce") and find_spec("pyroomacoustics")):
        raise Refusal("the benchmark's peers are not installed. Install locutor with its extra `benchmark`.")
    _corpus(Config.of(settings))
    programs = find_kaldi(Path("exp/kaldi").absolute())
    environment = {k: x for k, x in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    command = [sys.executable, "-m", __name__, json.dumps(settings), str(programs)]
    return subprocess.run(command, env=environment | job_environment()).returncode


def races(config: Config, corpus: Corpus, kaldi: Kaldi) -> Iterator[Race]:
    paths = write_segments(corpus.utterances.values(), kaldi.folder)
    yield signals.mfcc(kaldi, paths)
    yield from model_races(kaldi, Size("", 512, {}, paths))
    yield signals.equal_error_rate()
    yield signals.enhancement(paths)
    yield recipe_race(kaldi, corpus.utterances, make_protocol(corpus, config).evaluation)
    yield from model_races(kaldi, Size("-large", 2048, LARGE, paths[:400]))


def main(settings: str, programs: str) -> None:
    config, rows, peak = Config.of(json.loads(settings)), [], peak_flops()
    corpus = _corpus(config)
    print(f"A float32 matrix product reaches {peak / 1e9:.0f} GFLOP/s on one thread.")
    with tempfile.TemporaryDirectory() as folder:
        for race in races(config, corpus, Kaldi(Path(programs), Path(folder))):
            rows.append(row := race.run(peak) | {"corpus": corpus.description})
            print(
                "{stage:22}{ratio:>7}x {peer:16}{peer_seconds:>9} s against {our_seconds} s".format(**row), flush=True
            )
    with atomically(TABLE) as partial, partial.open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, list(rows[0]), delimiter="\t", lineterminator="\n")
        table.writeheader()
        table.writerows(rows)
    print(f"Table: {TABLE}")


def _corpus(config: Config) -> Corpus:
    return load_corpus(config, Path("data"), Path("exp/corpus"))


if __name__ == "__main__":
    main(*sys.argv[1:])
