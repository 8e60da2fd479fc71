"""Groups messages of similar length, so that little work goes into padding."""

from collections.abc import Iterator

import numpy as np

from despam.models.word_model import Encoded, Indices

_WORDS_AT_ONCE = 4096  # When scoring: few enough for a batch's arrays to stay in the CPU's cache.
# Spam is longer than ham, so a strict sort would make batches of one class, which train badly.
_LENGTH_NOISE = 0.6


class Sequences:
    """Messages as rows of word indices, none of them empty."""

    def __init__(self, encoded: Encoded) -> None:
        self.encoded = encoded
        self.lengths = encoded.lengths
        self._starts = self.lengths.cumsum() - self.lengths

    def padded(self, rows: Indices) -> tuple[Indices, Indices]:
        """These messages as a matrix that is filled out with zeros, and their lengths."""
        lengths = self.lengths[rows]
        places = np.arange(lengths.max())
        words = self.encoded.indices.take(self._starts[rows, None] + places, mode="clip")
        return words * (places < lengths[:, None]), lengths

    def training_batches(self, size: int, random: np.random.Generator) -> list[Indices]:
        noise = random.normal(0, _LENGTH_NOISE, len(self.lengths))
        order = np.argsort(np.log(self.lengths) + noise)
        batches = np.array_split(order, -(-len(order) // size))
        return [batches[number] for number in random.permutation(len(batches))]

    def scoring_batches(self) -> Iterator[Indices]:
        """The longest messages come first, in and across batches."""
        order = np.argsort(-self.lengths, kind="stable")
        while len(order):
            size = max(1, _WORDS_AT_ONCE // self.lengths[order[0]])
            yield order[:size]
            order = order[size:]
