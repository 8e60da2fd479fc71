"""Counts what a corpus holds: labels, duplicates, words and lengths."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from sys import intern
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from despam.corpus import Example
from despam.evaluation.dataset import Dataset, composed, count_classes
from despam.evaluation.duplicates import Groups, exact_groups, is_first
from despam.evaluation.giveaways import Giveaway, field_names, find_giveaways
from despam.evaluation.plans import Plan
from despam.evaluation.splits import Positions
from despam.models.base import IsSpam
from despam.models.words import Tokeniser

_LISTED = 5


@dataclass(frozen=True)
class Part:
    """The counts of a whole corpus, or of one side of a split."""

    is_spam: IsSpam
    characters: NDArray[np.intp]
    tokens: NDArray[np.intp]
    word_counts: NDArray[np.intp]
    rare_below: int

    def as_dict(self) -> dict[str, Any]:
        rare = self.word_counts[self.word_counts < self.rare_below]
        return {
            "messages": len(self.is_spam),
            **count_classes(self.is_spam),
            "spam_share": float(self.is_spam.mean()),
            "empty": int(np.count_nonzero(self.characters == 0)),
            "vocabulary": len(self.word_counts),
            "rare_words": len(rare),
            "rare_share_of_vocabulary": len(rare) / max(len(self.word_counts), 1),
            "rare_share_of_tokens": float(rare.sum() / max(self.word_counts.sum(), 1)),
            "characters": _summary(self.characters),
            "tokens": _summary(self.tokens),
        }


class Duplicates(NamedTuple):
    """Groups of exact duplicates, or of exact and near ones."""

    distinct: dict[str, int]
    repeats: int
    conflicts: int  # Groups that have both labels.
    largest: list[Positions]
    conflicting: list[Positions]

    def as_dict(self) -> dict[str, Any]:
        distinct = {"distinct": sum(self.distinct.values()), **self.distinct}
        return distinct | {"repeats": self.repeats, "conflicting": self.conflicts}


class Inspection(NamedTuple):
    dataset: Dataset
    plan: Plan | None
    parts: dict[str, Part]
    exact: Duplicates
    near: Duplicates
    giveaways: list[Giveaway]
    quotes: bool

    def as_dict(self) -> dict[str, Any]:
        parts = {name: part.as_dict() for name, part in self.parts.items()}
        return {
            **parts.pop("all"),
            "exact_duplicates": self.exact.as_dict(),
            "near_duplicates": self.near.as_dict(),
            "giveaways": [giveaway._asdict() for giveaway in self.giveaways],
            **parts,
        }


def inspect_examples(
    examples: Sequence[Example],
    tokenise: Tokeniser,
    rare_below: int,
    *,
    split: Callable[[Dataset], Plan | None],
    quotes: bool,
) -> Inspection:
    """If `split` gives a plan, the two sides of its first split are counted too."""
    dataset = Dataset.of(examples)
    plan = split(dataset)
    words_of: dict[str, list[str]] = {}

    def words_in(part: Dataset) -> list[list[str]]:
        for text, message in zip(part.texts, part.messages, strict=True):
            if text not in words_of:
                words_of[text] = list(map(intern, tokenise(message.content)))
        return [words_of[text] for text in part.texts]

    def count(part: Dataset) -> Part:
        words = words_in(part)
        return Part(
            part.is_spam,
            characters=np.array([len(composed(message.content)) for message in part.messages]),
            tokens=np.array(list(map(len, words))),
            word_counts=np.fromiter(Counter(chain.from_iterable(words)).values(), np.intp),
            rare_below=rare_below,
        )

    parts = {"all": count(dataset)}
    if plan:
        sides = zip(("training", "test"), plan.splits[0], strict=True)
        parts |= {name: count(plan.dataset.take(side)) for name, side in sides}
    fields = [field_names(example.message) for example in examples]
    giveaways = find_giveaways(dataset.messages, dataset.is_spam, words_in(dataset), fields)
    return Inspection(
        dataset,
        plan,
        parts,
        exact=_duplicates(exact_groups(dataset.texts), dataset.is_spam),
        near=_duplicates(dataset.groups(), dataset.is_spam),
        giveaways=giveaways if quotes else [found.without_quote() for found in giveaways],
        quotes=quotes,
    )


def _duplicates(groups: Groups, is_spam: IsSpam) -> Duplicates:
    sizes, spam = np.bincount(groups), np.bincount(groups, is_spam)
    by_size = np.argsort(-sizes, kind="stable")
    repeated = by_size[sizes[by_size] > 1]
    conflicting = repeated[(spam[repeated] > 0) & (spam[repeated] < sizes[repeated])]
    return Duplicates(
        distinct=count_classes(is_spam[is_first(groups)]),
        repeats=int(np.count_nonzero(~is_first(groups))),
        conflicts=len(conflicting),
        largest=[np.flatnonzero(groups == group) for group in repeated[:_LISTED]],
        conflicting=[np.flatnonzero(groups == group) for group in conflicting[:_LISTED]],
    )


def _summary(lengths: NDArray[np.intp]) -> dict[str, float]:
    return {
        "mean": float(lengths.mean()),
        "median": float(np.median(lengths)),
        "max": int(lengths.max()),
    }
