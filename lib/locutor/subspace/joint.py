"""Joint factor analysis: a session's supervector is m + Vy + Dz + Ux (RT_051 eq. 12-14; Kenny et al. 2008).

Eigenchannel adaptation is the case with no V, and eigenvoice adaptation the case with no U.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from locutor.arrays import Array
from locutor.subspace.factors import Centred, Subspace


@dataclass(frozen=True)
class JointModel:
    voices: Array  # V: (gaussians, dimensions, rank), and the rank may be 0
    channels: Array  # U: likewise
    relevance: float | Array  # 1 / D^2, overall or for each Gaussian

    @cached_property
    def _both(self) -> Subspace:
        return Subspace(np.concatenate([self.voices, self.channels], axis=2))

    @cached_property
    def _channels(self) -> Subspace:
        return Subspace(self.channels)

    def speaker_offsets(self, stats: Centred) -> Array:
        """Vy + Dz at the joint posterior mean of x, y and z. It is exact: z is integrated out, then solved for."""
        factors = self._both.factors(stats.discounted(self.relevance))
        residual = stats.without(self._both.offsets(factors)).map_offsets(self.relevance)
        factors[:, self.voices.shape[2] :] = 0
        return residual + self._both.offsets(factors) if self.voices.size else residual

    def session_offsets(self, stats: Centred) -> Array:
        """Ux of speech from an unknown speaker, for whom the UBM stands in."""
        if not self.channels.size:
            return np.zeros_like(stats.sums)
        return self._channels.offsets(self._channels.factors(stats))

    def linear_scores(self, speaker_offsets: Array, tests: Centred) -> Array:
        """(speakers, tests) log-likelihood ratios per frame, to first order in the offsets (Glembek et al. 2009)."""
        sums = tests.without(self.session_offsets(tests)).sums
        products = speaker_offsets.reshape(len(speaker_offsets), -1) @ sums.reshape(len(sums), -1).T
        return products / tests.counts.sum(axis=1)
