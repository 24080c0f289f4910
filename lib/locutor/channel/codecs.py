"""Real telephone codecs, through libsndfile."""

import io
from typing import Literal

import numpy as np
import soundfile

from locutor.arrays import Array

Codec = Literal["mu-law", "a-law", "gsm"]
SUBTYPES = {"mu-law": "ULAW", "a-law": "ALAW", "gsm": "GSM610"}
TELEPHONE_HZ = 8000
NOMINAL_DB = -26  # the active level, below a full-scale square wave, at which speech codecs are specified
FULL_SCALE = 32768


def transcode(samples: Array, codec: Codec) -> Array:
    """Samples at 8 kHz, with a full scale of 1, after coding and decoding by G.711 or GSM 06.10."""
    form = {"samplerate": TELEPHONE_HZ, "format": "RAW", "subtype": SUBTYPES[codec]}
    pcm, coded = np.clip(np.rint(samples * FULL_SCALE), 1 - FULL_SCALE, FULL_SCALE - 1).astype(np.int16), io.BytesIO()
    soundfile.write(coded, pcm, **form)
    coded.seek(0)
    with soundfile.SoundFile(coded, channels=1, **form) as stream:  # GSM cannot seek, and pads its last block
        return stream.read(len(samples), dtype="float32")
