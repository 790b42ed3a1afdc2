"""Randomness that depends on a seed and a name alone: not on order, machine or library version."""

import hashlib

import numpy as np
from numpy.typing import NDArray


def lot(seed: int, name: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{seed}:{name}".encode(), digest_size=8).digest())


def lots(seed: int, name: str, count: int) -> NDArray[np.uint32]:
    """A stream of random numbers, of which a longer one begins with the shorter."""
    return np.frombuffer(hashlib.shake_128(f"{seed}:{name}".encode()).digest(4 * count), "<u4")
