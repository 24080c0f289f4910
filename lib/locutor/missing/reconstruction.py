"""Rebuilding a spectrogram's unreliable log energies from a model of clean speech, below what was heard.

Both methods are those of Raj, Seltzer and Stern (2004), as RT_012 section 3.6.2 describes them. In each, `limits` holds
the value of a reliable cell and the upper bound of an unreliable one.
"""

import numpy as np

from locutor.arrays import Array
from locutor.gmm.mixture import Mixture
from locutor.gmm.scoring import select_gaussians
from locutor.kernels import kernel
from locutor.missing.conditioning import bounded_mode
from locutor.missing.evidence import Evidence, Gaussians

RIDGE = 0.01  # added to each variance of log energy, so that no covariance is singular
NEGLIGIBLE_POSTERIOR = 0.05  # relative to the best cluster


def moments(vectors: Array) -> tuple[Array, Array]:
    """The mean and the regularised covariance, in float32."""
    covariance = np.cov(vectors.T, bias=True) + RIDGE * np.eye(vectors.shape[1])
    return vectors.mean(axis=0, dtype=np.float64).astype(np.float32), covariance.astype(np.float32)


def cluster_covariances(clusters: Mixture, frames: Array) -> Array:
    """(clusters, bands, bands) covariances of each cluster's frames, with its diagonal as a prior of `bands` frames."""
    nearest, bands = select_gaussians(clusters, frames, 1).gaussians[0], frames.shape[1]
    covariances = []
    for k, (mean, variances) in enumerate(zip(clusters.means, clusters.variances, strict=True)):
        members = frames[nearest == k] - mean
        covariances.append((members.T @ members + bands * np.diag(variances)) / (len(members) + bands))
    return (np.array(covariances) + RIDGE * np.eye(bands)).astype(np.float32)


def from_clusters(clusters: Mixture, covariances: Array, limits: Array, reliable: Array, top: int) -> Array:
    """Each likely cluster's bounded MAP estimate (eq. 21), weighted (eq. 22) by its posterior (eq. 19-20).

    The posteriors use the clusters' diagonal variances, since eq. 20 has no closed form otherwise.
    """
    gaussians, limits = Gaussians.of(clusters), limits.astype(np.float32)
    best = [gaussians.best(block, top) for block in Evidence.hard(limits, limits, reliable).blocks()]
    weights = np.exp(np.hstack([each.log_posteriors for each in best]))
    weights *= weights >= NEGLIGIBLE_POSTERIOR * weights[0]
    chosen, means = np.hstack([each.gaussians for each in best]), clusters.means.astype(np.float32, order="C")
    return weighted_modes(means, covariances, chosen, weights / weights.sum(axis=0), limits, reliable)


def windows(frames: Array, reach: int, centres: Array) -> Array:
    """(centres, (2 * reach + 1) * bands): each centre frame amid its neighbours, with the end frames repeated."""
    around = np.clip(centres[:, None] + np.arange(-reach, reach + 1), 0, len(frames) - 1)
    return frames[around].reshape(len(centres), -1)


def from_neighbours(
    mean: Array, covariance: Array, limits: Array, reliable: Array, min_correlation: float, neighbours: int
) -> Array:
    """The bounded MAP estimate of each frame's unreliable cells, given the reliable cells that correlate with them.

    `mean` and `covariance` are those of `windows`. At most `neighbours` are used: the most strongly correlated.
    """
    bands, deviations = limits.shape[1], np.sqrt(np.diag(covariance))
    reach = len(mean) // bands // 2
    correlations = np.abs(covariance / np.outer(deviations, deviations))[reach * bands : (reach + 1) * bands]
    padded = [np.pad(cells, ((reach, reach), (0, 0))).ravel() for cells in (limits.astype(np.float32), reliable)]
    rebuilt = _from_neighbours(mean, covariance, correlations, *padded, min_correlation, neighbours)
    return np.where(reliable, limits, rebuilt)


@kernel
def weighted_modes(
    means: Array, covariances: Array, chosen: Array, weights: Array, limits: Array, reliable: Array
) -> Array:
    """Each frame with its unreliable cells set to the weighted modes of its (top, frames) `chosen` Gaussians."""
    rebuilt = limits.copy()
    for t in range(len(limits)):
        present, missing = np.flatnonzero(reliable[t]), np.flatnonzero(~reliable[t])
        cells = np.concatenate((present, missing))
        for d in missing:
            rebuilt[t, d] = 0
        for k in range(len(chosen)):
            if weights[k, t] > 0 and len(missing):
                mode = bounded_mode(means[chosen[k, t]], covariances[chosen[k, t]], cells, len(present), limits[t])
                for i, d in enumerate(missing):
                    rebuilt[t, d] += weights[k, t] * mode[i]
    return rebuilt


@kernel
def _from_neighbours(
    mean: Array, covariance: Array, correlations: Array, limits: Array, reliable: Array, threshold: float, most: int
) -> Array:
    """`limits` and `reliable` are padded and flat, so that a frame's window is a slice."""
    bands, width = correlations.shape
    centre = (width - bands) // 2
    rebuilt = np.zeros(((len(limits) - width) // bands + 1, bands), np.float32)
    for t in range(len(rebuilt)):
        usable = reliable[t * bands : t * bands + width]
        missing = np.flatnonzero(~usable[centre : centre + bands])
        if len(missing):
            present = _neighbourhood(correlations, missing, usable, threshold, most)
            cells = np.concatenate((present, centre + missing))
            mode = bounded_mode(mean, covariance, cells, len(present), limits[t * bands : t * bands + width])
            for i, d in enumerate(missing):
                rebuilt[t, d] = mode[i]
    return rebuilt


@kernel
def _neighbourhood(correlations: Array, missing: Array, usable: Array, threshold: float, most: int) -> Array:
    """The usable cells that correlate best with any missing one."""
    strengths = np.zeros(len(usable), np.float32)
    for d in missing:
        for j in range(len(usable)):
            strengths[j] = max(strengths[j], correlations[d, j] * np.float32(usable[j]))
    cells, count = np.empty(len(usable), np.int64), 0
    for j in range(len(usable)):
        if usable[j] and strengths[j] >= threshold:
            stronger = 0
            for other in range(len(usable)):
                stronger += strengths[other] > strengths[j]
            if stronger < most:
                cells[count], count = j, count + 1
    return cells[:count]
