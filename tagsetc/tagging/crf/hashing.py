"""64-bit keys for names, numbers and their combinations.

Models store these keys, so how they are computed is part of the model format.
"""

from functools import lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagsetc.tagging.kernels import inner_kernel, kernel

# The key 0 stands for "none".
Keys = NDArray[np.uint64]
Floats = NDArray[np.float32]
Numbers = NDArray[np.int32]

BASE = np.uint64(0x9E3779B97F4A7C15)
STIR = np.uint64(0xD6E8FEB86659FD93)
HALF = np.uint64(32)


@lru_cache(maxsize=200_000)
def key_of(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), "little") or 1


@inner_kernel
def mix(first: np.uint64, other: np.uint64) -> np.uint64:
    result = np.uint64((first ^ other) * STIR)
    return np.uint64((result ^ result >> HALF) + BASE)


@kernel
def _mix_all(firsts: Keys, others: Keys) -> Keys:
    result = np.empty(len(others), np.uint64)
    for index in range(len(others)):
        result[index] = mix(firsts[index if len(firsts) > 1 else 0], others[index])
    return result


def mixed(first: Keys | str, *others: NDArray[Any]) -> Keys:
    """One key for each combination of keys or numbers. A name as `first` keeps different uses apart."""
    result = np.array([key_of(first)], np.uint64) if isinstance(first, str) else first
    for other in others:
        assert result.size in (1, other.size)
        result = _mix_all(result.ravel(), other.astype(np.uint64, copy=False).ravel()).reshape(other.shape)
    return result


def named(name: str, keys: Keys) -> Keys:
    """Like `mixed`, but "none" stays "none"."""
    return np.multiply(mixed(name, keys), keys != 0)
