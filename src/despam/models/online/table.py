"""A whole number for each slot, held in memory in proportion to how many are set."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from despam.models.online.features import SLOTS
from despam.models.online.sparse import Amounts, Sparse

_DENSE_FROM = SLOTS // 8  # Look-ups are much faster from here on, for at most five times the room.


class Table:
    def __init__(self, amounts: Sparse | Amounts | None = None) -> None:
        self.amounts = Sparse() if amounts is None else amounts

    def take(self, slots: NDArray[Any]) -> Amounts:
        if isinstance(self.amounts, Sparse):
            return self.amounts.take(slots)
        return self.amounts.take(slots, mode="wrap")

    def lowest(self, slots: int) -> Amounts:
        """The amounts in the first slots, with or without those that are zero."""
        if isinstance(self.amounts, Sparse):
            return self.amounts.amounts[: self.amounts.keys.searchsorted(np.uint32(slots))]
        return self.amounts[:slots]

    def expect(self, additions: int) -> None:
        """Many additions are faster without a sparse start."""
        if additions >= _DENSE_FROM:
            self._made_dense()

    def add_at(self, slots: NDArray[Any], amounts: Amounts) -> None:
        if isinstance(self.amounts, Sparse) and len(self.amounts.keys) + len(slots) < _DENSE_FROM:
            self.amounts = self.amounts.plus(Sparse.of(slots, amounts))
        else:
            np.add.at(self._made_dense(), slots, amounts)

    def add(self, other: "Table") -> None:
        if isinstance(other.amounts, Sparse):
            self.add_at(*other.amounts)
        else:
            self._made_dense()[:] += other.amounts

    def mapped(self, function: Callable[[Amounts], NDArray[Any]]) -> NDArray[Any]:
        """The value in every slot of a function that is zero at zero."""
        if not isinstance(self.amounts, Sparse):
            pieces = np.split(self.amounts, 32)  # Each fits the processor's cache.
            return np.concatenate(list(map(function, pieces)))
        values = function(self.amounts.amounts)
        dense = np.zeros(SLOTS, values.dtype)
        dense[self.amounts.keys] = values
        return dense

    def compact(self) -> None:
        """Repeated or forgotten features can leave a table dense that has few slots set."""
        if not isinstance(self.amounts, Sparse) and np.count_nonzero(self.amounts) < _DENSE_FROM:
            slots = np.flatnonzero(self.amounts)
            self.amounts = Sparse(slots.astype(np.uint32), self.amounts[slots])

    def _made_dense(self) -> Amounts:
        if isinstance(self.amounts, Sparse):
            dense = np.zeros(SLOTS, np.int64)
            dense[self.amounts.keys] = self.amounts.amounts
            self.amounts = dense
        elif not self.amounts.flags.writeable:
            self.amounts = self.amounts.copy()
        return self.amounts
