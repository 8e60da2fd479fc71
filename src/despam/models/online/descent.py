"""Coordinate descent on the dual of a support vector machine (Hsieh and others, 2008)."""

import random
import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from despam.models.online.features import SLOTS
from despam.models.online.weights import Floats

_PASSES = 3
_LARGEST_AMOUNT = 4.0  # No one example, perhaps mislabelled, may outweigh the rest.
_SAFE_MARGIN = 1.5  # An example this far on the right side is not looked at again.
_MOST_CLEARED_SINGLY = 50

_scratch = threading.local()


class Row(NamedTuple):
    """An example's features, signed so that the right answer has a positive margin."""

    slots: NDArray[np.int32]
    values: Floats
    scaled: Floats  # The values, times how much a step on each changes its weight.
    margin: float
    length: float  # How much a step of 1 raises the example's own margin.


def descend(rows: Sequence[Row], amounts: Sequence[float]) -> list[float]:
    """The steps that bring margins to 1, and leave no example's total amount below zero."""
    # Touching fresh memory would cost one correction more than all its arithmetic.
    moved = vars(_scratch).pop("moved", None)
    moved = np.zeros(SLOTS, np.float32) if moved is None else moved
    steps = [0.0] * len(rows)
    active, stepped = list(range(len(rows))), set()
    shuffle = random.Random(len(rows)).shuffle
    for _ in range(_PASSES):
        unsettled = []
        shuffle(active)
        for at in active:
            slots, values, scaled, margin, length = rows[at]
            before = moved.take(slots, mode="wrap")
            margin += float(before.dot(scaled))
            total = amounts[at] + steps[at]
            step = min(max((1 - margin) / length, -total), _LARGEST_AMOUNT - total)
            if step:
                before += step * values
                moved.put(slots, before, mode="wrap")
                steps[at] += step
                stepped.add(at)
            if total + step or margin < _SAFE_MARGIN:
                unsettled.append(at)
        active = unsettled
    if len(stepped) > _MOST_CLEARED_SINGLY:
        moved.fill(0)
    else:
        for at in stepped:
            moved.put(rows[at].slots, 0, mode="wrap")
    _scratch.moved = moved
    return steps
