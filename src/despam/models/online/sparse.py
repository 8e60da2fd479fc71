"""Vectors of whole numbers that are mostly zero. Their sums are exact in any order."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Amounts = NDArray[np.int64]


class Sparse(NamedTuple):
    keys: NDArray[np.uint32] = np.zeros(0, np.uint32)  # Ascending.
    amounts: Amounts = np.zeros(0, np.int64)  # None is zero.

    @classmethod
    def total(cls, parts: Sequence[tuple[NDArray[Any], Amounts]]) -> Self:
        """The sum of some keys and amounts, in any order and with any repeats."""
        keys, amounts = (np.concatenate(column) for column in zip(cls(), *parts, strict=True))
        if not len(keys):
            return cls()
        order = keys.argsort(kind="stable")  # A merge, since the parts come in sorted runs.
        keys = keys[order].astype(np.uint32)
        firsts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
        sums = np.add.reduceat(amounts[order], firsts)
        return cls(keys[firsts[sums != 0]], sums[sums != 0])

    def take(self, keys: NDArray[Any]) -> Amounts:
        if not len(self.keys):
            return np.zeros(keys.shape, np.int64)
        found = self.keys.searchsorted(keys.astype(np.uint32))
        is_set = self.keys.take(found, mode="clip") == keys
        return np.where(is_set, self.amounts.take(found, mode="clip"), 0)
