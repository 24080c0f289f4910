"""Covariances of vectors that may have far more dimensions than there are examples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from locutor.arrays import Array, Arrays

MOST_AXES = 1000
EXACT_SIZE = 3000  # beyond this many rows and columns, the axes come from a randomised SVD
NEGLIGIBLE = 1e-6  # of the largest variance: float32 data resolves nothing smaller


@dataclass(frozen=True)
class Covariance:
    """A symmetric matrix by its leading eigenvectors, with one eigenvalue for all the other directions."""

    axes: Array  # (kept, dimensions), orthonormal
    values: Array  # (kept + 1,): largest first, then that of the other directions

    @classmethod
    def of(cls, rows: Array, degrees_of_freedom: float, most_axes: int = MOST_AXES) -> "Covariance":
        """X'X / degrees_of_freedom, for rows that are already centred."""
        axes, scatter = _principal_axes(rows, most_axes)
        others = rows.shape[1] - len(axes)
        left = np.square(rows).sum(dtype=float) - scatter.sum() if others and len(axes) == most_axes else 0
        return cls(axes.astype(np.float32), np.append(scatter, max(left, 0) / max(others, 1)) / degrees_of_freedom)

    def arrays(self, prefix: str = "") -> Arrays:
        return {f"{prefix}axes": self.axes, f"{prefix}values": self.values}

    @property
    def trace(self) -> float:
        return self.values[:-1].sum() + self.values[-1] * (self.axes.shape[1] - len(self.axes))

    def mapped(self, function: Callable[[Array], Array]) -> "Covariance":
        """A function of the matrix, such as its inverse or its root."""
        return Covariance(self.axes, function(self.values))

    def shrunk(self, shrinkage: float) -> "Covariance":
        """Moved by a fraction towards the multiple of the identity that has the same trace."""
        mean = self.trace / self.axes.shape[1]
        values = (1 - shrinkage) * self.values + shrinkage * mean
        if len(self.axes) == self.axes.shape[1]:
            values[-1] = values[-2]  # there is no other direction, so keep the rounding errors in them small
        return Covariance(self.axes, np.maximum(values, NEGLIGIBLE * mean))

    def times(self, vectors: Array) -> Array:
        """The matrix applied to each of (..., dimensions) vectors."""
        values = self.values.astype(vectors.dtype)
        return values[-1] * vectors + (vectors @ self.axes.T * (values[:-1] - values[-1])) @ self.axes


def _principal_axes(rows: Array, most: int) -> tuple[Array, Array]:
    """The leading eigenvectors of X'X, as rows, and their eigenvalues."""
    if min(rows.shape) > EXACT_SIZE:
        from sklearn.utils.extmath import randomized_svd

        _, singular, axes = randomized_svd(rows, most, n_iter=4, random_state=0)
        kept = singular**2 > NEGLIGIBLE * singular[0] ** 2
        return axes[kept], singular[kept] ** 2
    wide = len(rows) < rows.shape[1]  # then XX' is the smaller problem, and has the same eigenvalues
    values, vectors = np.linalg.eigh((rows @ rows.T if wide else rows.T @ rows).astype(float))
    kept = np.flatnonzero(values > NEGLIGIBLE * values[-1])[::-1][:most]
    values, axes = values[kept], vectors[:, kept].T
    return (axes / np.sqrt(values)[:, None]).astype(rows.dtype) @ rows if wide else axes, values
