"""One linear support vector machine for each speaker, all against the same impostors."""

from dataclasses import dataclass

import numpy as np

from locutor.arrays import Array

TOLERANCE = 1e-4  # of the solver, as a fraction of the margin


@dataclass(frozen=True)
class Impostors:
    """Negative examples. Their inner products are computed once, so a speaker adds only the rows of its own vectors."""

    mean: Array
    vectors: Array  # (impostors, dimensions), measured from the mean
    gram: Array  # (impostors, impostors)

    @classmethod
    def of(cls, vectors: Array) -> "Impostors":
        mean = vectors.mean(axis=0)
        centred = vectors - mean
        return cls(mean, centred, centred @ centred.T)

    def separate(self, examples: Array, cost: float, used: Array) -> tuple[Array, float]:
        """The weights and bias that part a speaker's `examples` from the impostors at the indices `used`.

        `cost` is the price of a margin error where the impostors' mean squared length is 1, so it suits any kernel.
        """
        import sklearn.svm

        own, scale = examples - self.mean, float(self.gram.diagonal().mean()) or 1.0
        crossed = (self.vectors @ own.T)[used]
        among = self.gram if len(used) == len(self.gram) else self.gram[np.ix_(used, used)]
        gram = np.block([[among, crossed], [crossed.T, own @ own.T]]) / np.float64(scale)
        machine = sklearn.svm.SVC(C=cost, kernel="precomputed", tol=TOLERANCE)
        machine.fit(gram, np.arange(len(gram)) >= len(used))
        duals = np.zeros(len(self.gram) + len(own), np.float32)
        duals[np.append(used, np.arange(len(self.gram), len(duals)))[machine.support_]] = machine.dual_coef_[0] / scale
        weights = duals[: len(self.gram)] @ self.vectors + duals[len(self.gram) :] @ own
        return weights, machine.intercept_[0] - weights @ self.mean
