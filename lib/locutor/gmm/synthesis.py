"""Speaker model synthesis: a speaker's model for a channel in which they never enrolled (RT_051 section 3.1).

A model is held as offsets from the means of its channel's UBM. Eq. 9-11 then say that the same offsets, added to
another channel's UBM, are the speaker's model in that channel.
"""

from collections.abc import Iterable

import numpy as np

from locutor.arrays import Array
from locutor.gmm.mixture import Mixture
from locutor.gmm.statistics import Statistics


def speaker_offsets(heard: Iterable[tuple[Mixture, Statistics]], relevance: float) -> Array:
    """(gaussians, dimensions) MAP offsets, from each utterance's channel UBM and its statistics under that UBM."""
    counts, residuals = np.zeros(1), np.zeros(1)
    for ubm, stats in heard:
        counts, residuals = counts + stats.counts, residuals + stats.sums - stats.counts[:, None] * ubm.means
    return (residuals / (counts[:, None] + relevance)).astype(np.float32)


def cohort_offsets(ubm: Mixture, offsets: Array, source: int, cohort: Array, present: Array, size: int) -> Array:
    """(channels, gaussians, dimensions) offsets that change as the `size` closest speakers' do (Wu et al. 2006).

    `ubm` and `offsets` belong to the channel `source`. `cohort` is (speakers, channels, gaussians, dimensions), and
    `present` marks who was heard in which channel. Where nobody was heard in both channels, eq. 9 stands.
    """
    metric = (ubm.weights[:, None] / ubm.variances).astype(np.float32)  # bounds the divergence of two models
    closest = np.argsort(np.tensordot((cohort[:, source] - offsets) ** 2, metric), kind="stable")
    synthesised = np.repeat(offsets[None], present.shape[1], axis=0)
    for target in range(len(synthesised)):
        if len(peers := closest[present[closest, source] & present[closest, target]][:size]):
            synthesised[target] += (cohort[peers, target] - cohort[peers, source]).mean(axis=0)
    return synthesised
