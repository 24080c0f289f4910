"""`./run.sh benchmark`: run every race, and write `results/benchmark.tsv`.

The races run in a process of their own, whose BLAS has one thread and chooses its own kernels, as the peers' does. On a
processor with AVX-512 they run again with OpenBLAS, numba and NumPy confined to AVX2, on both sides.
"""

import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from locutor.benchmark import signals, trial_files
from locutor.benchmark.kaldi import Kaldi, find_kaldi
from locutor.benchmark.models import model_races
from locutor.benchmark.networks import embedding_races
from locutor.benchmark.race import Race, write_table
from locutor.benchmark.recipe import recipe_race
from locutor.benchmark.workload import LARGE, Size, write_segments
from locutor.corpus.load import Corpus, load_corpus
from locutor.corpus.protocol.build import make_protocol
from locutor.engine.jobs import job_environment
from locutor.errors import Refusal
from locutor.io.network_files import DEFAULT_MODEL, network_file
from locutor.recipe.config import Config

TABLE = Path("results/benchmark.tsv")
PEERS = ("noisereduce", "onnx", "pandas", "pyroomacoustics", "sherpa_onnx")
AVX2 = {
    "OPENBLAS_CORETYPE": "Haswell",
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def run_benchmark(settings: Mapping[str, Any]) -> int:
    if sys.platform != "linux" or not all(map(find_spec, PEERS)):
        raise Refusal("the benchmark needs Linux, and its peers. Install locutor with its extra `benchmark`.")
    _corpus(config := Config.of(settings))
    network_file(config.model or DEFAULT_MODEL)
    programs, (name, widest), rows = find_kaldi(Path("exp/kaldi").absolute()), _processor(), []
    environment = {k: x for k, x in os.environ.items() if k not in (*AVX2, "OPENBLAS_L2_SIZE")} | job_environment()
    passes: dict[str, dict[str, str]] = {widest: {}} | ({"confined to AVX2": AVX2} if widest == "AVX-512" else {})
    for instructions, variables in passes.items():
        print(processor := f"{name}, {instructions}", flush=True)
        with tempfile.NamedTemporaryFile() as found:
            command = [sys.executable, "-m", __name__, json.dumps(settings), str(programs), found.name]
            if status := subprocess.run(command, env=environment | variables).returncode:
                return status
            rows += [{"stage": row["stage"], "processor": processor} | row for row in json.load(found)]
    write_table(TABLE, rows)
    return 0


def races(config: Config, corpus: Corpus, kaldi: Kaldi) -> Iterator[Race]:
    paths = write_segments(corpus.utterances.values(), kaldi.folder)
    yield signals.mfcc(kaldi, paths)
    yield from model_races(kaldi, Size("", 512, {}, paths))
    yield from model_races(kaldi, Size("-large", 2048, LARGE, paths[:400]))
    if "NUMBA_CPU_NAME" not in os.environ:  # ONNX Runtime cannot be confined
        yield from embedding_races(kaldi, network_file(config.model or DEFAULT_MODEL), paths)
    yield from trial_files.vector_scoring(kaldi)
    yield trial_files.evaluation(kaldi.folder)
    yield signals.equal_error_rate()
    yield signals.enhancement(paths)
    yield recipe_race(kaldi, corpus.utterances, make_protocol(corpus, config).evaluation)


def main(settings: str, programs: str, output: str) -> None:
    corpus, rows = _corpus(config := Config.of(json.loads(settings))), []
    with tempfile.TemporaryDirectory() as folder:
        for race in races(config, corpus, Kaldi(Path(programs), Path(folder))):
            rows.append(row := race.run() | {"corpus": corpus.description})
            print("{stage:22}{ratio:>7}x {peer}: {peer_seconds} s against {our_seconds} s".format(**row), flush=True)
    Path(output).write_text(json.dumps(rows))


def _processor() -> tuple[str, str]:
    """Its name, and its widest vector instructions."""
    facts = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    name = facts.get("model name", platform.machine())
    family = f" (family {facts['cpu family']}, model {facts['model']})" if "cpu family" in facts else ""
    known = {"avx512f": "AVX-512", "avx2": "AVX2"}
    return name + family, next((known[flag] for flag in known if flag in facts.get("flags", "").split()), "no AVX2")


def _corpus(config: Config) -> Corpus:
    return load_corpus(config, Path("data"), Path("exp/corpus"))


if __name__ == "__main__":
    main(*sys.argv[1:])
