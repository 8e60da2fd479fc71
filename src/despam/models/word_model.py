"""What the classic models share: a tokeniser, a vocabulary, and arrays that score its words."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from despam.errors import ModelError
from despam.message import Message
from despam.models.base import IsSpam, Model, Scores, State, require_both_classes
from despam.models.words import as_written
from despam.verdict import Clue

Words = list[str]
Indices = NDArray[np.int64]

_MESSAGES_AT_ONCE = 4096  # Bounds the memory that words take while a large corpus is scored.


class Encoded(NamedTuple):
    """Messages as indices into a vocabulary, end to end, with the length of each."""

    indices: Indices
    lengths: Indices

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Self:
        return cls(
            np.fromiter(chain.from_iterable(rows), np.int64),
            np.fromiter(map(len, rows), np.int64, len(rows)),
        )

    def sums(self, weights: NDArray[Any]) -> Scores:
        """For each message, the sum of its words' weights."""
        owners = np.repeat(np.arange(len(self.lengths)), self.lengths)
        sums = np.bincount(owners, weights[self.indices], len(self.lengths))
        return sums.astype(np.float64, copy=False)


class WordModel(Model):
    """A variant says how to split a text, how to train on words, and how to score them."""

    def __init__(self, settings: Any = None) -> None:
        super().__init__(settings)
        self._index: dict[str, int] = {}
        self._tensors: dict[str, NDArray[Any]] = {}

    @abstractmethod
    def _tokenise(self, text: str) -> Words: ...

    @abstractmethod
    def _fit(self, documents: list[Words], is_spam: IsSpam) -> None: ...

    @abstractmethod
    def _score(self, documents: list[Words]) -> Scores: ...

    @abstractmethod
    def _pushes(self, words: Words) -> dict[str, float]:
        """For each known word among these, how much lower the score would be without it."""

    def fit(self, messages: Sequence[Message], is_spam: IsSpam) -> None:
        self.fit_with_scorer(messages, is_spam)

    def fit_with_scorer(self, messages: Sequence[Message], is_spam: IsSpam) -> Callable[[], Scores]:
        """As `fit`. What it returns scores these messages without splitting them again."""
        require_both_classes(is_spam)
        documents = [self._words(message) for message in messages]
        self._fit(documents, np.asarray(is_spam, bool))
        return partial(self._score, documents)

    def score(self, messages: Sequence[Message]) -> Scores:
        self._require_trained()
        scores = np.empty(len(messages))
        for start in range(0, len(messages), _MESSAGES_AT_ONCE):
            part = slice(start, start + _MESSAGES_AT_ONCE)
            scores[part] = self._score([self._words(message) for message in messages[part]])
        return scores

    def explain(self, message: Message) -> list[Clue]:
        self._require_trained()
        places = {
            word: (field, written)
            for field, text in (("text", message.text), ("subject", message.subject))
            for word, written in as_written(text, self._tokenise).items()
        }
        weights: dict[tuple[str, str], float] = {}
        for word, push in self._pushes(self._words(message)).items():
            place = places.get(word, ("signal", word))
            weights[place] = weights.get(place, 0.0) + push
        return [Clue(*place, weight) for place, weight in weights.items() if weight]

    def vocabulary(self) -> list[str]:
        return list(self._index)

    def state(self) -> State:
        self._require_trained()
        settings = {
            name: value.name if isinstance(value, Path) else value  # Folders can be private.
            for name, value in asdict(self.settings).items()
        }
        return State(dict(self._tensors), {"settings": settings, "vocabulary": self.vocabulary()})

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls(cls.Settings(**state.values["settings"]))
        model._index = index_of(state.values["vocabulary"])
        model._tensors = dict(state.tensors)
        return model

    def _words(self, message: Message) -> Words:
        return self._tokenise(message.content)

    def _known(self, words: Words) -> list[int]:
        """The indices of the distinct words that are in the vocabulary."""
        return [index for index in dict.fromkeys(map(self._index.get, words)) if index is not None]

    def _bags(self, documents: list[Words]) -> Encoded:
        return Encoded.of([self._known(words) for words in documents])

    def _require_trained(self) -> None:
        if not self._tensors:
            raise ModelError(f"this {self.name} model is not trained; fit it first")


def index_of(vocabulary: Iterable[str]) -> dict[str, int]:
    return {word: index for index, word in enumerate(vocabulary)}


def common_words(documents: Iterable[Words], min_count: int) -> Words:
    """The words found in `min_count` documents or more, the commonest first.

    Ties go by the alphabet: in order of first sight, the rare words would spell out messages.
    """
    counts = Counter(chain.from_iterable(map(set, documents)))
    words = sorted(word for word, count in counts.items() if count >= min_count)
    if not words:
        raise no_words_error(min_count)
    return sorted(words, key=counts.__getitem__, reverse=True)


def no_words_error(min_count: int) -> ModelError:
    return ModelError(
        f"no word that the model reads is in {min_count} or more training messages; "
        "give it more examples, or options that keep more words"
    )
