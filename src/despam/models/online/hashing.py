"""Hashes that are the same on every machine, since stored weights depend on them."""

import zlib
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]

MIXER = np.uint32(0x9E3779B1)  # Odd, with well-spread bits: a product's top bits hang on all.


@lru_cache(256)
def name_hash(name: str) -> int:
    mixed = (zlib.crc32(name.encode(errors="replace")) + 1) * int(MIXER) & 0xFFFFFFFF
    return (mixed ^ mixed >> 15) * 0x85EBCA6B & 0xFFFFFFFF


def n_grams(symbols: Hashes, sizes: tuple[int, ...], field: str) -> Iterator[Hashes]:
    """For each size, the hash of the n-gram that ends at each symbol."""
    hashes = symbols * np.uint32(name_hash(field) | 1)
    singles = hashes
    for size in range(1, max(sizes) + 1):
        if size > 1:
            longer = np.empty_like(hashes)
            longer[0] = 0
            np.multiply(hashes[:-1], MIXER, out=longer[1:])
            longer += singles
            hashes = longer
        if size in sizes:
            yield hashes


def pairs(hashes: Hashes) -> Hashes:
    """The hash of each item together with the one before it."""
    return ((hashes[:-1] ^ hashes[:-1] >> 15) * MIXER + hashes[1:]) * MIXER
