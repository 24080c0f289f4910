"""One linear support vector machine for each speaker, all against the same impostors."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from locutor.arrays import Array

TOLERANCE = 1e-4  # of the solver, as a fraction of the margin


class Machine(NamedTuple):
    weights: Array
    bias: float
    duals: Array  # (impostors,) the share of each in the weights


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

    def separate(self, examples: Array, cost: float, used: Array) -> Machine:
        """The machine that parts a speaker's `examples` from the impostors at the indices `used`.

        `cost` is the price of a margin error where the impostors' mean squared length is 1, so it suits any kernel.
        """
        import sklearn.svm

        own, scale = examples - self.mean, float(self.gram.diagonal().mean()) or 1.0
        crossed = (self.vectors @ own.T)[used]
        among = self.gram if len(used) == len(self.gram) else self.gram[np.ix_(used, used)]
        gram = np.block([[among, crossed], [crossed.T, own @ own.T]]) / np.float64(scale)
        solver = sklearn.svm.SVC(C=cost, kernel="precomputed", tol=TOLERANCE)
        solver.fit(gram, np.arange(len(gram)) >= len(used))
        duals = np.zeros(len(self.gram) + len(own), np.float32)
        duals[np.append(used, np.arange(len(self.gram), len(duals)))[solver.support_]] = solver.dual_coef_[0] / scale
        weights = duals[: len(self.gram)] @ self.vectors + duals[len(self.gram) :] @ own
        return Machine(weights, solver.intercept_[0] - weights @ self.mean, duals[: len(self.gram)])

    def find(self, vector: Array, among: Array) -> Array:
        """Those of the indices `among` whose impostor is this very vector, but for rounding."""
        distances = np.square(self.vectors[among] - (vector - self.mean)).sum(axis=1)
        return among[distances <= 1e-6 * self.gram[among, among]]

    def pull(self, duals: Array, group: Array, impostor: int) -> Array:
        """What a `group` of impostors adds to the score of one of them, for machines with (machines, impostors) duals.

        The score less this is about what it would be had the group not been trained on (Jaakkola and Haussler 1999).
        """
        return duals[:, group] @ self.gram[group, impostor]
