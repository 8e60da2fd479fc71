"""Stratified splits that keep each group of duplicates on one side."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from despam.errors import CorpusError
from despam.evaluation.duplicates import Groups
from despam.models.base import IsSpam

Positions = NDArray[np.intp]


class Split(NamedTuple):
    """The positions of the examples to train on and to test on, each in the corpus's order."""

    train: Positions
    test: Positions


def hold_out(is_spam: IsSpam, groups: Groups, test_size: float = 0.2, seed: int = 0) -> Split:
    """Set aside a share of each class.

    Without duplicates, this is scikit-learn's stratified `train_test_split` with the same seed,
    so a figure from a notebook can be checked on the very same messages.
    """
    sizes = np.bincount(groups)
    test_count = np.ceil(test_size * len(is_spam))
    spam_count = round(test_count * float(is_spam.mean()))
    wanted = (test_count - spam_count, spam_count)
    held = []
    for shuffled, room in zip(_shuffled_groups(is_spam, groups, 2, seed), wanted, strict=True):
        chosen = []
        for group in shuffled[:0:-1]:  # The first always stays, to train on.
            if sizes[group] <= room:
                chosen.append(group)
                room -= sizes[group]
        held += chosen or [min(shuffled, key=sizes.__getitem__)]
    return _split(np.isin(groups, held))


def k_fold(is_spam: IsSpam, groups: Groups, folds: int = 5, seed: int = 0) -> list[Split]:
    """Splits that between them test every example once."""
    sizes = np.bincount(groups).tolist()
    fold_of_group = np.zeros(len(sizes), np.intp)
    for shuffled in _shuffled_groups(is_spam, groups, folds, seed):
        loads = [(0, fold) for fold in range(folds)]
        for group in sorted(shuffled, key=sizes.__getitem__, reverse=True):
            load, fold = loads[0]
            fold_of_group[group] = fold
            heapq.heapreplace(loads, (load + sizes[group], fold))
    return [_split(fold_of_group[groups] == fold) for fold in range(folds)]


def _shuffled_groups(is_spam: IsSpam, groups: Groups, parts: int, seed: int) -> Iterator[list[int]]:
    """The groups of ham, then those of spam. A mixed group goes with most of its members."""
    ids, members = np.unique(groups, return_inverse=True)
    is_mostly_spam = np.bincount(members, is_spam) > np.bincount(members) / 2
    random = np.random.RandomState(seed)  # Unlike Generator, the same in every NumPy release.
    for label, of_label in (("ham", ids[~is_mostly_spam]), ("spam", ids[is_mostly_spam])):
        if len(of_label) < parts:
            raise CorpusError(
                f"too few messages to split: {parts} parts need {parts} different {label} "
                f"messages, and there are {len(of_label)}; add examples"
            )
        yield random.permutation(of_label).tolist()


def _split(is_test: NDArray[np.bool_]) -> Split:
    return Split(np.flatnonzero(~is_test), np.flatnonzero(is_test))
