"""Finding Kaldi, running its programs, and exchanging models with them in their binary form."""

import io
import os
import shutil
import struct
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import kaldiio
import numpy as np
from kaldiio.matio import read_matrix_or_vector

from locutor.arrays import Array
from locutor.benchmark.race import Contestant, best_seconds
from locutor.errors import Refusal
from locutor.gmm.mixture import Mixture
from locutor.subspace.plda import Plda

MFCC = (
    "compute-mfcc-feats --dither=0 --window-type=hamming --num-mel-bins=30 --high-freq=-400 "
    "--num-ceps=13 --use-energy=false --cepstral-lifter=0"
)
PRIOR_OFFSET = 1000.0  # Kaldi's first factor has this prior mean, and its loadings hold the UBM's means


def find_kaldi(prefix: Path) -> Path:
    """The folder of its programs: on PATH, or else conda-forge's build, installed under `prefix`."""
    if found := shutil.which("gmm-global-acc-stats"):
        return Path(found).parent
    if not (prefix / "bin/gmm-global-acc-stats").exists():
        if not (installer := next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)):
            raise Refusal("the benchmark needs Kaldi's programs on PATH, or micromamba or conda to install them.")
        subprocess.run([installer, "create", "-qy", "-p", prefix, "-c", "conda-forge", "kaldi=*=cpu*"], check=True)
    return prefix / "bin"


@dataclass(frozen=True)
class Kaldi:
    programs: Path
    folder: Path

    def run(self, script: str) -> None:
        environment = os.environ | {"PATH": f"{self.programs}{os.pathsep}{os.environ['PATH']}"}
        command = ["bash", "-e", "-o", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"Kaldi failed:\n{done.stderr[-2000:]}")

    def contestant(self, script: str, answer: Callable[[], Array]) -> Contestant:
        """A script with a program on each line. What they take to start is left out, as Python's start is for us."""
        idle = "\n".join(f"{line.split()[0]} --help 2>/dev/null" for line in script.replace("\\\n", "").splitlines())
        starting = Contestant(lambda: self.run(idle))
        return Contestant(lambda: self.run(script), lambda _: answer(), lambda: best_seconds(starting))

    def write_plda(self, name: str, plda: Plda) -> None:
        transform = plda.whitening.times(np.eye(len(plda.mean))) @ plda.between.axes.T
        parts = (_array(each, "D") for each in (plda.mean, transform.T, plda.between.values[:-1]))
        (self.folder / name).write_bytes(b"\0B<Plda> " + b"".join(parts) + b"</Plda> ")

    def write_ark(self, name: str, matrices: list[Array]) -> None:
        kaldiio.save_ark(str(self.folder / name), {f"u{i:05}": matrix for i, matrix in enumerate(matrices)})

    def read_ark(self, name: str) -> list[Array]:
        return [matrix for _, matrix in kaldiio.load_ark(str(self.folder / name))]

    def read_numbers(self, name: str) -> dict[str, float]:
        return {key: float(value) for key, value in map(str.split, (self.folder / name).read_text().splitlines())}

    def write_mixture(self, name: str, mixture: Mixture) -> None:
        parts = {
            "WEIGHTS": mixture.weights,
            "MEANS_INVVARS": mixture.means / mixture.variances,
            "INV_VARS": 1 / mixture.variances,
        }
        body = b"".join(f"<{token}> ".encode() + _array(array, "F") for token, array in parts.items())
        (self.folder / name).write_bytes(b"\0B<DiagGMM> " + body + b"</DiagGMM> ")

    def read_mixture(self, name: str) -> Mixture:
        content, tokens = (self.folder / name).read_bytes(), (b"<WEIGHTS> ", b"<MEANS_INVVARS> ", b"<INV_VARS> ")
        parts = (io.BytesIO(b"\0B" + content.split(token, 1)[1]) for token in tokens)
        weights, scaled_means, precisions = (read_matrix_or_vector(part).astype(float) for part in parts)
        return Mixture(weights, scaled_means / precisions, 1 / precisions)

    def write_extractor(self, name: str, ubm: Mixture, loadings: Array) -> None:
        """An i-vector extractor with the UBM's covariances. Its first column is replaced by the means."""
        blocks = loadings * ubm.deviations[..., None]
        blocks[..., 0] = ubm.means / PRIOR_OFFSET
        gaussians, dimensions = ubm.means.shape
        lower = np.tril_indices(dimensions)
        pieces = [
            b"\0B<IvectorExtractor> <w> " + _array(np.empty((0, 0)), "D"),
            b"<w_vec> " + _array(ubm.weights, "D"),
            b"<M> " + _integer(gaussians),
            *(_array(block, "D") for block in blocks),
            b"<SigmaInv> ",
            *(b"DP " + _integer(dimensions) + np.diag(1 / variances)[lower].tobytes() for variances in ubm.variances),
            b"<IvectorOffset> " + struct.pack("<bd", 8, PRIOR_OFFSET) + b"</IvectorExtractor> ",
        ]
        (self.folder / name).write_bytes(b"".join(pieces))


def _integer(value: int) -> bytes:
    return struct.pack("<bi", 4, value)


def _array(array: Array, precision: str) -> bytes:
    header = f"{precision}{'VM'[array.ndim - 1]} ".encode() + b"".join(map(_integer, array.shape))
    return header + array.astype({"F": "<f4", "D": "<f8"}[precision]).tobytes()
