"""Random streams keyed by seed, vehicle and block, so that adding a block changes no other's noise."""

import zlib
from collections.abc import Iterator

import numpy as np


def stream_seed(seed: int, vehicle: str, block: str) -> np.random.SeedSequence:
    return np.random.SeedSequence(seed, spawn_key=(zlib.crc32(vehicle.encode()), zlib.crc32(block.encode())))


def normal_draws(seed: np.random.SeedSequence, width: int) -> Iterator[tuple[float, ...]]:
    """Yield endless rows of standard normal draws."""
    random = np.random.default_rng(seed)
    while True:
        yield from map(tuple, random.standard_normal((128, width)).tolist())
