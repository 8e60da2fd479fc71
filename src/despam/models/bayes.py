"""Bernoulli Naive Bayes with equal priors: each known word counts, present or absent."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from despam.message import Message
from despam.models.base import IncrementalModel, IsSpam, Scores, State
from despam.models.recipes import BayesSettings
from despam.models.word_model import WordModel, Words, no_words_error
from despam.models.words import porter_stems, split_words

_EXTRA_FEATURES = {  # No word has a space, so these cannot be taken for one.
    "contains a number": re.compile(r"\d"),
    "contains a long number": re.compile(r"\d{5}"),
    "contains a link": re.compile(r"://|www\."),
    "contains money": re.compile(r"[$£¥€₩₹₽฿]"),
    "contains capitals": re.compile(r"[A-Z]{4}"),
}


class _Evidence(NamedTuple):
    """Log likelihood ratios. Those of a word that is too rare are zero."""

    of_presence: Scores
    of_presence_over_absence: Scores
    of_no_words: float


class BayesModel(WordModel, IncrementalModel):
    """scikit-learn's `BernoulliNB`, but with a vocabulary that grows as it learns."""

    name = "bayes"
    Settings = BayesSettings
    settings: BayesSettings

    def __init__(self, settings: BayesSettings | None = None) -> None:
        super().__init__(settings)
        self._clear()

    def learn(self, messages: Sequence[Message], is_spam: IsSpam) -> None:
        self._count([self._words(message) for message in messages], np.asarray(is_spam, bool))

    def vocabulary(self) -> list[str]:
        return sorted(compress(self._index, self._is_common().tolist()))

    def word_weights(self) -> dict[str, float]:
        ratios = self._evidence.of_presence.tolist()
        return {word: ratios[self._index[word]] for word in self.vocabulary()}

    def state(self) -> State:
        state = super().state()
        kept = self._known(state.values["vocabulary"])
        state.tensors["word_counts"] = state.tensors["word_counts"][:, kept]
        return state

    def _tokenise(self, text: str) -> Words:
        words = split_words(text, grams="pairs")  # Characters too would count the evidence twice.
        if self.settings.stemmer == "final-s":
            return [word.removesuffix("s") or word for word in words]
        return porter_stems(words) if self.settings.stemmer == "porter" else words

    def _words(self, message: Message) -> Words:
        is_subject = self.settings.subject_only and message.is_mail
        text = message.subject if is_subject else message.content
        words = list(dict.fromkeys(self._tokenise(text)))
        if self.settings.extra_features:
            words += [name for name, pattern in _EXTRA_FEATURES.items() if pattern.search(text)]
        return words

    def _fit(self, documents: list[Words], is_spam: IsSpam) -> None:
        self._clear()
        self._count(documents, is_spam)
        if not self._is_common().any():
            raise no_words_error(self.settings.min_count)

    def _score(self, documents: list[Words]) -> Scores:
        evidence = self._evidence
        return evidence.of_no_words + self._bags(documents).sums(evidence.of_presence_over_absence)

    def _pushes(self, words: Words) -> dict[str, float]:
        pushes = self._evidence.of_presence_over_absence
        return {word: float(pushes[self._index[word]]) for word in words if word in self._index}

    def _clear(self) -> None:
        self._index = {}
        self._tensors = {  # The first row is ham's, and the second spam's.
            "message_counts": np.zeros((2, 1), np.int32),
            "word_counts": np.zeros((2, 0), np.int32),
        }

    def _count(self, documents: list[Words], is_spam: IsSpam) -> None:
        for word in dict.fromkeys(chain.from_iterable(documents)):
            self._index.setdefault(word, len(self._index))
        bags = self._bags(documents)
        classes = is_spam.astype(np.int64)
        earlier = self._tensors["word_counts"]
        word_counts = np.zeros((2, len(self._index)), np.int32)
        word_counts[:, : earlier.shape[1]] = earlier
        np.add.at(word_counts, (np.repeat(classes, bags.lengths), bags.indices), np.int32(1))
        message_counts = self._tensors["message_counts"].copy()
        np.add.at(message_counts, classes, 1)
        self._tensors = {"message_counts": message_counts, "word_counts": word_counts}
        self.__dict__.pop("_evidence", None)

    def _is_common(self) -> NDArray[Any]:
        in_ham, in_spam = self._tensors["word_counts"]
        return np.asarray(in_ham + in_spam >= self.settings.min_count)

    @cached_property
    def _evidence(self) -> _Evidence:
        pseudocount = self.settings.pseudocount
        in_ham, in_spam = (self._tensors["word_counts"] + pseudocount) / (
            self._tensors["message_counts"] + 2 * pseudocount
        )
        is_common = self._is_common()
        present = np.log(in_spam / in_ham) * is_common
        absent = np.log((1 - in_spam) / (1 - in_ham)) * is_common
        # Sorted, so that the rounding is the same after saving has reordered the words.
        return _Evidence(present, present - absent, float(np.sort(absent[is_common]).sum()))
