"""Two-covariance PLDA: a vector is its speaker's, from N(mean, B), plus its session's, from N(0, W) (Ioffe 2006)."""

from dataclasses import dataclass

import numpy as np

from locutor.arrays import Array, Arrays
from locutor.subspace.covariance import Covariance
from locutor.subspace.projections import between_covariance, speaker_means, wccn


@dataclass(frozen=True)
class Plda:
    mean: Array
    whitening: Covariance  # W^-1/2
    between: Covariance  # B, once W is the identity

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Plda":
        parts = (Covariance(arrays[f"{name}_axes"], arrays[f"{name}_values"]) for name in ("whitening", "between"))
        return cls(arrays["mean"], *parts)

    def arrays(self) -> Arrays:
        return {"mean": self.mean, **self.whitening.arrays("whitening_"), **self.between.arrays("between_")}

    def log_ratios(self, means: Array, counts: Array, tests: Array, test_index: Array | None = None) -> Array:
        """(speakers, tests) log-likelihood ratios, for speakers given by the mean of `counts` vectors.

        With `test_index`, each speaker meets only the test that it names, and the result is (speakers,).
        """
        means, tests = (self.whitening.times(each.astype(float) - self.mean) for each in (means, tests))
        scores = np.empty((len(means), len(tests)) if test_index is None else len(means))
        for count in np.unique(counts):
            slopes, of_speaker, of_test = self._terms(means[own := counts == count], count, tests)
            if test_index is None:
                scores[own] = slopes @ tests.T + (of_speaker[:, None] + of_test) / 2
            else:
                scores[own] = np.vecdot(slopes, tests[test_index[own]]) + (of_speaker + of_test[test_index[own]]) / 2
        return scores

    def _terms(self, means: Array, count: int, tests: Array) -> tuple[Array, Array, Array]:
        """Of log N(test; the speaker's posterior mean, I + its covariance) - log N(test; 0, I + B), once whitened."""
        axes, between = self.between.axes, self.between.values
        posterior = between / (count * between + 1)
        same, different = 1 / (1 + posterior), 1 / (1 + between)  # the two precisions
        speakers = Covariance(axes, count * posterior).times(means)
        slopes = Covariance(axes, same).times(speakers)
        of_speaker = Covariance(axes, np.log(same / different)).trace - (slopes * speakers).sum(axis=1)
        of_test = (Covariance(axes, different - same).times(tests) * tests).sum(axis=1)
        return slopes, of_speaker, of_test


def train_plda(vectors: Array, speakers: Array, within_shrinkage: float, between_shrinkage: float) -> Plda:
    """Estimates by moments: the spread of the speakers' means, less the share of it that their sessions explain."""
    means, owners = speaker_means(vectors, speakers)
    whitening, explained = wccn(vectors, speakers, within_shrinkage), np.mean(1 / np.bincount(owners))
    spread = between_covariance(whitening.times(vectors), speakers)
    between = spread.mapped(lambda variance: np.maximum(variance - explained, 0))
    return Plda(means.mean(axis=0), whitening, between.shrunk(between_shrinkage))
