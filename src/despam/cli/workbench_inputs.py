"""Turns the options that name data, and say how to split it, into a dataset and a plan."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from despam.cli.terminal import say, with_progress
from despam.cli.workbench import OptionGroup
from despam.corpus import Corpus, Example, read_corpus
from despam.errors import CorpusError
from despam.evaluation.dataset import Dataset
from despam.evaluation.plans import Keep, Plan, plan_hold_out, plan_separate_test

_NAMED_IN_TITLE = 3


@dataclass(frozen=True)
class Inputs(OptionGroup):
    data: Sequence[str]
    spam: Sequence[str]
    ham: Sequence[str]
    test: Sequence[str]
    test_spam: Sequence[str]
    test_ham: Sequence[str]
    test_size: float | None
    keep_duplicates: bool
    keep_near_duplicates: bool
    seed: int

    def __post_init__(self) -> None:
        if not (self.data or self.spam or self.ham):
            raise click.UsageError("name the data, or give --spam PATH and --ham PATH")
        if self.test_size and math.isnan(self.test_size):
            raise click.UsageError("--test-size must be a share between 0 and 1")
        self.require_one_way_to_test()

    @property
    def paths(self) -> list[str]:
        return [*self.data, *self.spam, *self.ham, *self.test, *self.test_spam, *self.test_ham]

    @property
    def title(self) -> str:
        """File names without their folders, which a shared page should not give away."""
        names = [Path(path).absolute().name for path in (*self.data, *self.spam, *self.ham)]
        more = len(names) - _NAMED_IN_TITLE
        return ", ".join(names[:_NAMED_IN_TITLE]) + (f" and {more} more" if more > 0 else "")

    @property
    def has_test_corpus(self) -> bool:
        return bool(self.test or self.test_spam or self.test_ham)

    @property
    def keep(self) -> Keep:
        if self.keep_duplicates:
            return Keep.ALL
        return Keep.NEAR if self.keep_near_duplicates else Keep.NONE

    def require_one_way_to_test(self, **others: object) -> None:
        ways = {"test": self.has_test_corpus, "test-size": self.test_size, **others}
        if len(given := [f"--{name}" for name, value in ways.items() if value]) > 1:
            raise click.UsageError(f"{' and '.join(given)} are different ways to test; choose one")

    def settings_for(self, models: Sequence[str], settings: dict[str, Any]) -> dict[str, Any]:
        """Vectors need --vocabulary to be read, even where no model takes that option."""
        if any(map(_is_vectors, self.paths)) and "svm" not in models:
            return {name: value for name, value in settings.items() if name != "vocabulary"}
        return settings

    def plan(self, dataset: Dataset, reader: "Reader", repeats: int = 1) -> Plan | None:
        """The plan of --test or --test-size, if one was given."""
        if self.has_test_corpus:
            test = reader.dataset(self.test, self.test_spam, self.test_ham)
            return plan_separate_test(dataset, test, self.keep, repeats)
        if self.test_size:
            return plan_hold_out(dataset, self.keep, self.test_size, self.seed, repeats)
        return None


@dataclass(frozen=True)
class Reader:
    options: dict[str, Any]
    vocabulary: Path | None = None

    def corpus(self, data: Sequence[str], spam: Sequence[str], ham: Sequence[str]) -> Corpus:
        return read_corpus(*data, spam=spam, ham=ham, **self.options)

    def dataset(self, data: Sequence[str], spam: Sequence[str], ham: Sequence[str]) -> Dataset:
        corpus = self.corpus([path for path in data if not _is_vectors(path)], spam, ham)
        vectors = [self._vectors(path) for path in data if _is_vectors(path)]
        return Dataset.joined([*vectors, Dataset.of(read_aloud(corpus))])

    def _vectors(self, path: str) -> Dataset:
        if not self.vocabulary:
            raise CorpusError(
                f"{path} holds word vectors; give them to train or evaluate with --vocabulary FILE"
            )
        return Dataset.of_vectors(Path(path), self.vocabulary)


def read_aloud(corpus: Corpus) -> Iterator[Example]:
    """The examples, and then a word to the user on how the files were understood."""
    yield from with_progress(corpus, "Reading")
    for note in corpus.notes():
        say(note)


def _is_vectors(path: str) -> bool:
    return path.lower().endswith(".mat")
