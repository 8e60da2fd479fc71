"""What the networks share: how they read a message, hold out validation data, and explain."""

import re
from abc import abstractmethod
from itertools import compress, repeat
from typing import ClassVar

import numpy as np

from despam.extras import needs_extra
from despam.message import Message
from despam.models.base import IsSpam, Scores
from despam.models.neural.batches import Sequences
from despam.models.recipes import NetworkSettings
from despam.models.word_model import Encoded, Indices, WordModel, Words, common_words, index_of
from despam.models.words import Grams, split_words

UNKNOWN = "<unknown>"  # At index 0. It stands for any rare word, and for a message with no words.

_DIGIT = re.compile(r"\d")
_CHARACTERS_A_WORD = 50  # More than any word takes with its spaces, so the rest need not be split.


class NetworkModel(WordModel):
    """`_tensors` holds the parameters of the PyTorch module of the same name, under their names."""

    settings: NetworkSettings
    _grams: ClassVar[Grams] = "characters"

    @abstractmethod
    def _forward(self, words: Indices, lengths: Indices) -> Scores:
        """Score a padded batch whose longest messages come first."""

    def word_weights(self) -> dict[str, float]:
        """How much higher each word scores, on its own, than an unknown word does."""
        scores = self._score([[word] for word in self._index])
        return dict(zip(self.vocabulary()[1:], (scores[1:] - scores[:1]).tolist(), strict=True))

    def _tokenise(self, text: str) -> Words:
        # One phone number says little about the next, but its shape does.
        return split_words(_DIGIT.sub("0", text), grams=self._grams, punctuation=True)

    def _words(self, message: Message) -> Words:
        length = self.settings.max_length
        return self._tokenise(message.content[: length * _CHARACTERS_A_WORD])[:length]

    def _fit(self, documents: list[Words], is_spam: IsSpam) -> None:
        with needs_extra("neural"):
            from despam.models.neural.training import Part, train, training_session

        held_out = validation_rows(documents, is_spam, self.settings)
        for_training = list(compress(documents, ~held_out))
        with training_session(self.settings) as device:
            frozen = self._choose_vocabulary(for_training)
            training = Part(self._sequences(for_training), is_spam[~held_out])
            validation = Part(
                self._sequences(list(compress(documents, held_out))), is_spam[held_out]
            )
            self._tensors, self.history = train(self, frozen, training, validation, device)

    def _choose_vocabulary(self, documents: list[Words]) -> Scores | None:
        """Set the vocabulary, and return its vectors if the network is not to learn them."""
        words = common_words(documents, self.settings.min_count)[: self.settings.max_words]
        self._index = index_of([UNKNOWN, *words])
        return None

    def _sequences(self, documents: list[Words]) -> Sequences:
        rows = [list(map(self._index.get, words, repeat(0))) or [0] for words in documents]
        return Sequences(Encoded.of(rows))

    def _score(self, documents: list[Words]) -> Scores:
        sequences = self._sequences(documents)
        scores = np.empty(len(documents))
        for rows in sequences.scoring_batches():
            scores[rows] = self._forward(*sequences.padded(rows))
        return scores

    def _pushes(self, words: Words) -> dict[str, float]:
        known = [word for word in dict.fromkeys(words) if word in self._index]
        without = [[word for word in words if word != dropped] for dropped in known]
        scores = self._score([words, *without])
        return dict(zip(known, (scores[0] - scores[1:]).tolist(), strict=True))

    def _embed(self, words: Indices) -> Scores:
        # In single precision, a matrix product's rounding would depend on the size of the batch.
        return np.asarray(self._tensors["embedding.weight"][words], np.float64)

    def _linear(self, layer: str, inputs: Scores) -> Scores:
        weight, bias = (self._tensors[f"{layer}.{part}"] for part in ("weight", "bias"))
        return np.asarray(inputs @ weight.T + bias)


def validation_rows(documents: list[Words], is_spam: IsSpam, settings: NetworkSettings) -> IsSpam:
    """The same share of each class, with all copies of a message on one side."""
    random = np.random.default_rng(settings.seed)
    first_copies: dict[tuple[bool, str], int] = {}
    keys = zip(is_spam.tolist(), map(" ".join, documents), strict=True)
    groups = np.array([first_copies.setdefault(key, row) for row, key in enumerate(keys)])
    held_out = np.zeros(len(documents), bool)
    for in_class in (is_spam, ~is_spam):
        distinct = random.permutation(np.unique(groups[in_class]))
        held_out[distinct[: int(settings.validation * len(distinct))]] = True
    return held_out.take(groups)
