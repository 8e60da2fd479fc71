"""The feed-forward network: the maxima of the words' vectors, and two dense layers."""

import numpy as np

from despam.models.base import Scores
from despam.models.neural.model import NetworkModel
from despam.models.recipes import DenseSettings
from despam.models.word_model import Indices


class DenseModel(NetworkModel):
    name = "dense"
    Settings = DenseSettings
    _grams = "both"

    def _forward(self, words: Indices, lengths: Indices) -> Scores:
        is_word = np.arange(words.shape[1]) < lengths[:, None]
        maxima = self._embed(np.where(is_word, words, words[:, :1])).max(axis=1)
        return self._linear("output", np.maximum(self._linear("hidden", maxima), 0))[:, 0]
