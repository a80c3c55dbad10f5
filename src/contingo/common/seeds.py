"""Random numbers that depend on a name, and not on what else was drawn."""

from zlib import crc32

import numpy as np


def named_stream(seed: int, name: str, *parts: int) -> np.random.Generator:
    return np.random.default_rng([seed, crc32(name.encode(errors="replace")), *parts])
