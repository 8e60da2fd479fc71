"""TextCNN: convolutions of three widths over frozen word2vec vectors, then their maxima.

A window starts at each word of a message, and reads zero vectors past its end.
"""

import numpy as np

from despam.models.base import Scores
from despam.models.neural.model import UNKNOWN, NetworkModel
from despam.models.neural.word2vec_file import read_word2vec
from despam.models.recipes import CNN_WIDTHS, CnnSettings
from despam.models.word_model import Indices, Words, index_of
from despam.models.words import chinese_characters

_VECTOR_SCALE = 0.25  # The root mean square of the network's input.


class CnnModel(NetworkModel):
    name = "cnn"
    Settings = CnnSettings
    settings: CnnSettings

    def _tokenise(self, text: str) -> Words:
        return chinese_characters(text) if self.settings.chinese_only else super()._tokenise(text)

    def _choose_vocabulary(self, documents: list[Words]) -> Scores:
        from despam.models.neural.word2vec import train_word2vec

        super()._choose_vocabulary(documents)
        if self.settings.word2vec:
            found = read_word2vec(self.settings.word2vec, self._index.keys(), self._tokenise)
            self._index = index_of([UNKNOWN, *found])
            vectors = np.array(list(found.values()), np.float64)
        else:
            self.on_progress(f"Training word2vec on {len(self._index) - 1:,} words")
            messages = self._sequences(documents).encoded
            vectors = train_word2vec(messages, len(self._index), self.settings)
        return np.pad(_whitened(vectors), ((1, 0), (0, 0)))

    def _forward(self, words: Indices, lengths: Indices) -> Scores:
        longest = words.shape[1]
        words = np.pad(words, ((0, 0), (0, max(CNN_WIDTHS) - 1)))
        # Words repeat, so each distinct one meets the filters once, and windows add up the results.
        distinct, words = np.unique(words, return_inverse=True)
        vectors = self._embed(distinct)
        starts = np.minimum(np.arange(longest), lengths[:, None] - 1)
        rows = np.arange(len(words))[:, None]
        maxima = []
        for number in range(len(CNN_WIDTHS)):
            first, *others = vectors @ self._tensors[f"filters.{number}"].swapaxes(0, 1)
            windows = first[words[rows, starts]]
            for offset, responses in enumerate(others, 1):
                windows += responses[words[rows, starts + offset]]
            maxima.append(windows.max(axis=1))
        features = np.maximum(np.hstack(maxima) + self._tensors["filter_bias"], 0)
        ham, spam = self._linear("output", features).T
        return np.asarray(spam - ham)


def _whitened(vectors: Scores) -> Scores:
    """Give every direction, and then every word, the same weight. The filters learn faster so."""
    directions = np.linalg.svd(vectors, full_matrices=False).U
    sizes = np.sqrt(np.mean(directions**2, axis=1, keepdims=True))
    return np.asarray(_VECTOR_SCALE * directions / sizes.clip(1e-12))
