"""The races that need no model: cepstra, enhancement and the EER."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_curve

from locutor.arrays import Array
from locutor.benchmark.kaldi import MFCC, Kaldi
from locutor.benchmark.race import Contestant, Race, relative_error
from locutor.benchmark.workload import RATE, features_of
from locutor.channel.level import active_power, from_db
from locutor.enhance.resynthesis import denoise
from locutor.io.audio import read_file
from locutor.metrics.detection import eer
from locutor.seeds import generator


def mfcc(kaldi: Kaldi, paths: Sequence[Path]) -> Race:
    """Kaldi's filters are not normalised, which adds a constant to each coefficient, so the medians are removed.

    It also floors digital silence at another level, so the answers are compared in the median frame.
    """
    (kaldi.folder / "wav.scp").write_text("".join(f"{path.stem} {path.name}\n" for path in paths))

    def written(name: str) -> Array:
        return np.concatenate([matrix - np.median(matrix, axis=0) for matrix in kaldi.read_ark(name)])

    def median_error(mine: Array, other: Array) -> float:
        return float(np.median(np.linalg.norm(mine - other, axis=1) / np.linalg.norm(other, axis=1).clip(1e-3)))

    settings = {"features": {"coefficients": 13, "c0": True}, "deltas": None, "normalise": None}
    ours = Contestant(lambda: kaldi.write_ark("our.mfcc", features_of(paths, settings)), lambda _: written("our.mfcc"))
    theirs = kaldi.contestant(f"{MFCC} scp:wav.scp ark:mfcc", lambda: written("mfcc"))
    return Race("mfcc", f"{len(paths)} ten-second WAV files", ours, {"Kaldi": theirs}, median_error, 0.02)


def equal_error_rate() -> Race:
    rng = generator("benchmark")
    labels = rng.random(10_000_000) < 0.01
    scores = rng.standard_normal(len(labels)) + 3 * labels

    def from_roc() -> float:
        false_alarms, hits, _ = roc_curve(labels, scores)
        return float(np.interp(0, false_alarms + hits - 1, false_alarms))

    ours = Contestant(lambda: eer(scores[labels], scores[~labels]))
    return Race("eer", "ten million scores", ours, {"scikit-learn": Contestant(from_roc)}, relative_error, 1e-4)


def enhancement(paths: Sequence[Path]) -> Race:
    """The three subtract differently, so they agree if ours leaves the speech no noisier than a peer does."""
    import noisereduce
    from pyroomacoustics.denoise import apply_spectral_sub

    clean, rng = [read_file(path)[0] for path in paths[::40]], generator("benchmark")
    noisy = [x + rng.standard_normal(len(x), np.float32) * (active_power(x, RATE) / from_db(5)) ** 0.5 for x in clean]

    def residue(outputs: Sequence[Array]) -> Array:
        """The share of the output that is not the clean speech, at its best delay and gain."""
        pairs = zip(clean, outputs, strict=True)
        return np.mean(
            [1 - max(np.corrcoef(x[:-512], y[d:][: len(x) - 512])[0, 1] for d in (0, 256)) ** 2 for x, y in pairs]
        )

    peers = {
        "noisereduce": Contestant(lambda: [noisereduce.reduce_noise(x, RATE, stationary=True) for x in noisy], residue),
        "pyroomacoustics": Contestant(lambda: [apply_spectral_sub(x, nfft=512) for x in noisy], residue),
    }
    ours, work = (
        Contestant(lambda: [denoise(x, RATE) for x in noisy], residue),
        f"{10 * len(noisy)} s of speech at 5 dB",
    )
    return Race("enhance", work, ours, peers, lambda mine, theirs: max(float(mine - theirs), 0), 0.01)
