"""Which frames hold speech."""

import numpy as np

from locutor.arrays import Array
from locutor.channel.level import INAUDIBLE, from_db, noise_floor


def detect_speech(energies: Array, range_db: float, margin_db: float) -> Array:
    """Frames within `range_db` of the loud ones, and at least `margin_db` above the noise floor.

    The loudest tenth of the audible frames always counts, so that speech buried in noise still leaves frames to score.
    """
    loud = np.quantile(energies[energies >= energies.max() * INAUDIBLE], 0.9)
    threshold = max(loud / from_db(range_db), noise_floor(energies) * from_db(margin_db))
    return energies >= min(threshold, loud)
