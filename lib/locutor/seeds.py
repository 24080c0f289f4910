"""Random draws that depend on what they are for, never on the order of the work."""

import hashlib

import numpy as np


def generator(*purpose: object) -> np.random.Generator:
    """A generator fixed by its purpose, such as `generator(seed, "handset", speaker, session)`."""
    digest = hashlib.blake2b("\0".join(map(str, purpose)).encode(), digest_size=16).digest()
    return np.random.default_rng(int.from_bytes(digest))
