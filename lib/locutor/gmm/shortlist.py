"""Evaluating only the Gaussians of a large mixture that lie near each frame (after Xiang and Berger 2003).

A mixture that was grown by doubling has families: the sixteen Gaussians whose indices agree modulo a sixteenth of its
size descend from one. Each family is merged into a single Gaussian, and a frame meets the members of its best families.
A cell is one frame with one of its families, and holds sixteen numbers.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from locutor import lanes
from locutor.arrays import Array
from locutor.gmm.mixture import Mixture
from locutor.gmm.ranking import best_rows
from locutor.kernels import kernel
from locutor.lanes import WIDTH
from locutor.seeds import generator

FEWEST_GAUSSIANS = 512  # a smaller mixture is as quick to evaluate whole
MOST_MISSED = 0.02  # the share of draws whose shortlist may lack their Gaussian. With true families it is 0.004
TEST_DRAWS = 2048
FAINT = np.float32(1e-4)  # a family with a smaller posterior adds nothing to the statistics
SHORTLIST_BLOCK = 1024  # frames whose cells stay in cache


@dataclass(frozen=True)
class Shortlisted(Mixture):
    """A mixture whose statistics and best Gaussians come from each frame's shortlist, if it `has_families`."""

    @cached_property
    def has_families(self) -> bool:
        """Whether shortlists are quicker, and hold the Gaussians that draws from the mixture came from."""
        size, rng = len(self.weights), generator("shortlist")
        if size < FEWEST_GAUSSIANS or size.bit_count() != 1:
            return False
        sources = rng.choice(size, TEST_DRAWS, p=self.weights / self.weights.sum())
        noise = rng.standard_normal((TEST_DRAWS, self.means.shape[1]), np.float32)
        chosen = self.choose(self.expand(self.means[sources] + self.deviations[sources] * noise))
        return bool(1 - (chosen == sources % (size // WIDTH)).any(axis=0).mean() <= MOST_MISSED)

    @cached_property
    def families(self) -> Mixture:
        weights, means, variances = (x.reshape(WIDTH, -1, *x.shape[1:]) for x in self.arrays().values())
        shares = (weights / weights.sum(axis=0))[..., None]
        merged = (shares * means).sum(axis=0)
        return Mixture(weights.sum(axis=0), merged, (shares * (variances + (means - merged) ** 2)).sum(axis=0))

    @cached_property
    def _natural_by_family(self) -> Array:
        """(families, terms, members)"""
        return np.ascontiguousarray(self.natural.reshape(WIDTH, -1, self.natural.shape[1]).transpose(1, 2, 0))

    def choose(self, terms: Array) -> Array:
        """(chosen, frames) each frame's best families. Their number holds the loss at 0.5 % of the posteriors."""
        count = round(12 * (len(self.weights) / 512) ** 0.6)  # 12 of 32, and 28 of 128
        return best_rows(self.families.natural @ terms.T, count)[0]

    def member_densities(self, terms: Array, chosen: Array) -> Array:
        """(frames, chosen * members) log of weight times density."""
        return _member_densities(terms, chosen, self._natural_by_family)

    def gaussians(self, chosen: Array, columns: Array) -> Array:
        """The indices behind (any, frames) columns of `member_densities`."""
        return _gaussians(chosen, columns, len(self.families.weights))

    def add_terms(self, terms: Array, chosen: Array, posteriors: Array, wanted: Array, totals: Array) -> None:
        """Add some columns of the terms, under the members' posteriors, to (gaussians, wanted) `totals`."""
        _add_terms(terms, chosen, posteriors, wanted, totals.reshape(WIDTH, -1, len(wanted)))


def shortlisted(mixture: Mixture) -> Shortlisted:
    return Shortlisted(**mixture.arrays())


@kernel
def _gaussians(chosen: Array, columns: Array, families: int) -> Array:
    gaussians = np.empty_like(columns)
    for k, t in np.ndindex(columns.shape):
        gaussians[k, t] = columns[k, t] % WIDTH * families + chosen[columns[k, t] // WIDTH, t]
    return gaussians


@kernel
def _member_densities(terms: Array, chosen: Array, natural: Array) -> Array:
    families, width, _ = natural.shape
    densities = np.empty((len(terms), len(chosen) * WIDTH), np.float32)
    counts, frames, cells = _cells_by_family(chosen, families, width, None)
    columns = np.arange(width)
    members = columns * WIDTH
    for f in range(families):
        lanes.product(terms, frames[f, : counts[f]], columns, natural[f], members, densities, cells[f], WIDTH)
    return densities


@kernel
def _add_terms(terms: Array, chosen: Array, posteriors: Array, wanted: Array, totals: Array) -> None:
    families = totals.shape[1]
    sums, places = np.empty((len(wanted), WIDTH), np.float32), np.arange(len(wanted)) * WIDTH
    counts, frames, cells = _cells_by_family(chosen, families, terms.shape[1], posteriors)
    for f in range(families):
        lanes.product(terms, wanted, frames[f, : counts[f]], posteriors, cells[f], sums, places, WIDTH)
        for member in range(WIDTH):
            for k in range(len(wanted)):
                totals[member, f, k] += sums[k, member]


@kernel
def _cells_by_family(chosen: Array, families: int, width: int, posteriors: Array | None) -> tuple[Array, Array, Array]:
    """How many cells each family has; where their frames start among the terms; and where the cells themselves do."""
    places, count = chosen.shape
    counts = np.zeros(families, np.intp)
    frames, cells = np.empty((families, count + 1), np.intp), np.empty((families, count + 1), np.intp)
    for t in range(count):
        for k in range(places):
            f, cell = np.uintp(chosen[k, t]), (t * places + k) * WIDTH
            at = np.uintp(counts[f])
            frames[f, at], cells[f, at] = t * width, cell
            counts[f] += True if posteriors is None else lanes.total(lanes.load(posteriors, cell)) > FAINT
    return counts, frames, cells
