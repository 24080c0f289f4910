"""Score normalisation against a cohort of impostors (RT_051 section 4)."""

from dataclasses import dataclass, replace

import numpy as np

from locutor.arrays import Array

MINIMUM_DEVIATION = 1e-9
MINIMUM_COHORT = 3  # fewer give no usable deviation


@dataclass(frozen=True)
class CohortScores:
    """Some trials, and the impostor scores that surround them. A part that the method does not need may be empty."""

    raw: Array  # (trials,)
    model_index: Array  # (trials,)
    test_index: Array  # (trials,)
    z: Array  # (models, cohort utterances)
    t: Array  # (cohort models, tests)
    zt: Array  # (cohort models, cohort utterances), NaN where they are the same speaker

    def transposed(self) -> "CohortScores":
        """Models and tests change places, and so Z-norm becomes T-norm."""
        return CohortScores(self.raw, self.test_index, self.model_index, self.t.T, self.z.T, self.zt.T)


def share_of(count: int, fraction: float) -> int:
    return min(count, max(round(fraction * count), MINIMUM_COHORT))


def row_moments(scores: Array, fraction: float = 1) -> tuple[Array, Array]:
    """The mean and deviation of each row (RT_051 eq. 25-26), or of its highest `fraction`. NaN is left out."""
    if (top := share_of(scores.shape[1], fraction)) < scores.shape[1]:
        scores = np.partition(scores, -top, axis=1)[:, -top:]
    known = np.ma.masked_invalid(scores, copy=False) if np.isnan(scores).any() else scores
    mean, deviation = np.ma.filled(known.mean(axis=1), 0), np.ma.filled(known.std(axis=1), 1)
    return mean, np.where(deviation > MINIMUM_DEVIATION, deviation, 1)


def z_norm(scores: CohortScores, fraction: float = 1) -> Array:
    """Standardise by how each model scores impostors' utterances (RT_051 eq. 24)."""
    mean, deviation = row_moments(scores.z, fraction)
    return (scores.raw - mean[scores.model_index]) / deviation[scores.model_index]


def t_norm(scores: CohortScores, fraction: float = 1) -> Array:
    """Standardise by how impostors' models score each test (RT_051 eq. 27)."""
    return z_norm(scores.transposed(), fraction)


def zt_norm(scores: CohortScores) -> Array:
    """Z-norm, then T-norm against cohort models that are themselves Z-normalised."""
    mean, deviation = row_moments(scores.zt)
    return t_norm(replace(scores, raw=z_norm(scores), t=(scores.t - mean[:, None]) / deviation[:, None]))


def tz_norm(scores: CohortScores) -> Array:
    """T-norm, then Z-norm against cohort utterances that are themselves T-normalised."""
    return zt_norm(scores.transposed())


def s_norm(scores: CohortScores, fraction: float = 1) -> Array:
    """The mean of Z-norm and T-norm (Kenny 2010). With `fraction`, of the closest impostors (Matejka et al. 2017)."""
    return (z_norm(scores, fraction) + t_norm(scores, fraction)) / 2


def cohort_norm(scores: CohortScores, size: int) -> Array:
    """Set each model against the `size` cohort models most like it, in place of the UBM (RT_051 section 4.1).

    Two models are alike when they rank the cohort's utterances alike. The cohort's scores are averaged as logarithms.
    """
    profiles = []
    for matrix in (scores.z, scores.zt):
        mean, deviation = row_moments(matrix)
        profiles.append(np.nan_to_num((matrix - mean[:, None]) / deviation[:, None]))
    nearest = np.argsort(-profiles[0] @ profiles[1].T, axis=1, kind="stable")[:, :size]  # (models, size)
    rivals = sum(scores.t[column[scores.model_index], scores.test_index] for column in nearest.T)
    return scores.raw - rivals / nearest.shape[1]
