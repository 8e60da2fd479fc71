"""The ways to divide a corpus into what is trained on and what is tested.

By default, exact duplicates are removed and near duplicates stay on one side of every split.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto

import numpy as np

from despam.errors import CorpusError
from despam.evaluation.dataset import Dataset, require_both_classes_in
from despam.evaluation.duplicates import Groups, is_first
from despam.evaluation.splits import Split, hold_out, k_fold

_Splitter = Callable[[Dataset, Groups], list[Split]]


class Keep(Enum):
    """Which duplicates may lie on both sides of a split."""

    NONE = auto()
    NEAR = auto()
    ALL = auto()


@dataclass(frozen=True)
class Plan:
    method: str
    dataset: Dataset
    groups: Groups  # Of near duplicates, even if the splits ignore them.
    splits: list[Split]
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_online: bool = False  # Each test message is scored just before it is learned.
    is_held_out: bool = True

    def __post_init__(self) -> None:
        for split in self.splits:
            if len(split.train):
                require_both_classes_in("the training part", self.dataset.is_spam[split.train])
            require_both_classes_in("the test part", self.dataset.is_spam[split.test])


def plan_hold_out(
    dataset: Dataset, keep: Keep, test_size: float, seed: int, repeats: int = 1
) -> Plan:
    def split(kept: Dataset, groups: Groups) -> list[Split]:
        return [hold_out(kept.is_spam, groups, test_size, seed + at) for at in range(repeats)]

    method = f"stratified hold-out of {100 * test_size:g}%{_times(repeats)}"
    return _divide(method, dataset, keep, split)


def plan_k_fold(dataset: Dataset, keep: Keep, folds: int, seed: int, repeats: int = 1) -> Plan:
    def split(kept: Dataset, groups: Groups) -> list[Split]:
        seeds = range(seed, seed + repeats)
        return [fold for seed in seeds for fold in k_fold(kept.is_spam, groups, folds, seed)]

    method = f"stratified {folds}-fold cross-validation{_times(repeats)}"
    return _divide(method, dataset, keep, split)


def plan_online(dataset: Dataset, keep: Keep) -> Plan:
    """Every message is learned, but one that repeats an earlier message is not counted."""

    def split(kept: Dataset, groups: Groups) -> list[Split]:
        return [Split(np.arange(len(kept)), np.flatnonzero(is_first(groups)))]

    plan = _divide("online: each message is scored, then learned", dataset, keep, split)
    if np.count_nonzero(np.diff(dataset.is_spam)) == 1:
        plan.warnings.append(
            "The messages are sorted by label, so these figures say little about real use. "
            "Give them in order of arrival, as a table or an index."
        )
    return replace(plan, is_online=True)


def plan_test_only(dataset: Dataset, keep: Keep) -> Plan:
    """Every message is a test, for models that are already trained."""

    def split(kept: Dataset, groups: Groups) -> list[Split]:
        return [Split(np.arange(0), np.arange(len(kept)))]

    return _divide("every message is tested", dataset, keep, split)


def plan_training_only(dataset: Dataset) -> Plan:
    everything = np.arange(len(dataset))
    require_both_classes_in("the data", dataset.is_spam)
    splits = [Split(everything, everything)]
    return Plan("nothing held out", dataset, everything, splits, is_held_out=False)


def plan_separate_test(training: Dataset, test: Dataset, keep: Keep, repeats: int = 1) -> Plan:
    """The training corpus stays whole. Test messages that repeat one of its own are left out."""
    require_both_classes_in("the data", training.is_spam)
    require_both_classes_in("the test data", test.is_spam)
    both = Dataset.joined([training, test if keep is Keep.ALL else test.distinct()])
    groups = both.groups()
    tested = np.arange(len(training), len(both))
    if keep is Keep.NONE:
        tested = tested[groups[tested] >= len(training)]
    elif keep is Keep.NEAR:
        seen = set(training.texts)
        tested = tested[[both.texts[at] not in seen for at in tested]]
    if len(set(both.is_spam[tested])) < 2:
        raise CorpusError(
            "all the spam or all the ham of the test data repeats the training data; "
            "test on other messages, or add --keep-duplicates"
        )
    kept = np.r_[: len(training), tested]
    splits = [Split(*np.split(np.arange(len(kept)), [len(training)]))] * repeats
    plan = Plan(f"separate test corpus{_times(repeats)}", both.take(kept), groups[kept], splits)
    if left_out := len(test) - len(tested):
        plan.notes.append(f"Duplicates left out of the test: {left_out:,} of {len(test):,}.")
    return _warn_of_leaks(plan)


def _divide(method: str, dataset: Dataset, keep: Keep, split: _Splitter) -> Plan:
    require_both_classes_in("the data", dataset.is_spam)
    kept = dataset if keep is Keep.ALL else dataset.distinct()
    groups = kept.groups()
    together = groups if keep is Keep.NONE else np.arange(len(kept))
    repeated = np.count_nonzero(~is_first(together))
    try:
        plan = Plan(method, kept, groups, split(kept, together))
    except CorpusError as error:
        if copies := len(dataset) - len(kept) + repeated:
            raise CorpusError(
                f"{error} ({copies:,} of the {len(dataset):,} messages are duplicates or near "
                "duplicates, which count only with --keep-duplicates)"
            ) from error
        raise
    if len(kept) < len(dataset):
        plan.notes.append(
            f"Exact duplicates removed: {len(dataset) - len(kept):,} of {len(dataset):,} messages."
        )
    if repeated and len(plan.splits[0].train):
        plan.notes.append(f"Near duplicates kept from crossing into the test: {repeated:,}.")
    return _warn_of_leaks(plan)


def _warn_of_leaks(plan: Plan) -> Plan:
    train, test = plan.splits[0]
    if len(train) == len(plan.dataset):
        leaked = np.count_nonzero(~is_first(plan.groups)[test])
    else:
        leaked = np.count_nonzero(np.isin(plan.groups[test], plan.groups[train]))
    if leaked:
        plan.warnings.append(
            f"Duplicates were kept: {leaked:,} of {len(test):,} test messages have an exact or "
            "near duplicate in training, which inflates the figures."
        )
    return plan


def _times(repeats: int) -> str:
    return f", {repeats} times" if repeats > 1 else ""
