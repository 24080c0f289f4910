"""Extended MAP: a prior under which the means are correlated, so that the Gaussians that were heard move the rest.

The prior covariance of all the means, stacked, is that of relevance MAP plus a low-rank part learnt from other
speakers. The full matrix of Lasry and Stern (1984) would need more speakers than there are means.
"""

import numpy as np

from locutor.arrays import Array
from locutor.gmm.adaptation import adapt_means
from locutor.gmm.mixture import Mixture


def correlated_directions(ubm: Mixture, counts: Array, sums: Array, relevance: float, rank: int) -> Array:
    """(rank, gaussians, dimensions) factors of the second moment of speakers' MAP offsets, in standard deviations."""
    from sklearn.utils.extmath import randomized_svd

    offsets = (adapt_means(ubm, counts, sums, relevance) - ubm.means) / ubm.deviations
    _, spreads, directions = randomized_svd(offsets.reshape(len(offsets), -1), rank, random_state=0)
    return (spreads[:, None] / np.sqrt(len(offsets)) * directions).reshape(-1, *ubm.means.shape)


def extended_means(ubm: Mixture, directions: Array, counts: Array, sums: Array, relevance: float) -> Array:
    """The posterior mean of one speaker's (gaussians, dimensions) means.

    The weights of the directions are found with the independent part integrated out, which scales each Gaussian's
    evidence by relevance / (count + relevance). Relevance MAP then starts from the means that they predict.
    """
    flat = directions.reshape(len(directions), -1)
    kept = np.repeat(relevance / (counts + relevance), sums.shape[1])
    evidence = kept * ((sums - counts[:, None] * ubm.means) / ubm.deviations).ravel()
    precision = np.eye(len(flat)) + (flat * (kept * np.repeat(counts, sums.shape[1]))) @ flat.T
    offsets = (np.linalg.solve(precision, flat @ evidence) @ flat).reshape(sums.shape)
    return adapt_means(
        Mixture(ubm.weights, ubm.means + offsets * ubm.deviations, ubm.variances), counts, sums, relevance
    )
