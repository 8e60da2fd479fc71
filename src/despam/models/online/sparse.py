"""Vectors of whole numbers that are mostly zero. Their sums are exact in any order."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Amounts = NDArray[np.int64]


class Sparse(NamedTuple):
    keys: NDArray[np.uint32] = np.zeros(0, np.uint32)  # Ascending.
    amounts: Amounts = np.zeros(0, np.int64)  # None is zero.

    @classmethod
    def of(cls, keys: NDArray[Any], amounts: Amounts) -> Self:
        """The sum of some keys and amounts, in any order and with any repeats."""
        if not len(keys):
            return cls()
        order = keys.argsort(kind="stable")  # A merge, since they come in sorted runs.
        keys = keys[order].astype(np.uint32)
        firsts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
        sums = np.add.reduceat(amounts[order], firsts)
        return cls(keys[firsts[sums != 0]], sums[sums != 0])

    def plus(self, other: "Sparse") -> "Sparse":
        if not len(self.keys):
            return other
        places = self.keys.searchsorted(other.keys)
        is_new = self.keys.take(places, mode="clip") != other.keys
        keys = np.insert(self.keys, places[is_new], other.keys[is_new])
        amounts = np.insert(self.amounts, places[is_new], 0)
        places += is_new.cumsum() - is_new
        amounts[places] += other.amounts
        if amounts[places].all():
            return Sparse(keys, amounts)
        return Sparse(keys[amounts != 0], amounts[amounts != 0])

    def take(self, keys: NDArray[Any]) -> Amounts:
        if not len(self.keys):
            return np.zeros(keys.shape, np.int64)
        found = self.keys.searchsorted(keys.astype(np.uint32))
        is_set = self.keys.take(found, mode="clip") == keys
        return np.where(is_set, self.amounts.take(found, mode="clip"), 0)
