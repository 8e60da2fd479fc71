"""A support vector machine on a bag of Porter stems. Scoring needs no scikit-learn."""

import re

import numpy as np
from numpy.typing import NDArray

from despam.errors import ModelError
from despam.extras import needs_extra
from despam.message import Message
from despam.models.base import IsSpam, Scores
from despam.models.recipes import SvmSettings
from despam.models.vectors import StemmedMessage, read_vocabulary
from despam.models.word_model import WordModel, Words, common_words, index_of
from despam.models.words import porter_stems, split_words

_REPLACEMENTS = [  # In the recipe's order. "$100" becomes the one word "dollarnumber".
    (re.compile(r"</?[a-z!][^<>@]*+>"), " "),
    (re.compile(r"https?://[!-~]*"), " httpaddr "),
    (re.compile(r"\d+"), "number"),
    (re.compile(r"\$+"), "dollar"),
    (re.compile(r"['’]"), ""),
]
_ADDRESS = re.compile(r"(?<![!-~])[!-?A-~]++@[!-~]+")  # Slow to search for, so kept apart.


class SvmModel(WordModel):
    """Its score is the margin times a fitted slope, which leaves the SVM's boundary in place."""

    name = "svm"
    Settings = SvmSettings
    settings: SvmSettings

    def word_weights(self) -> dict[str, float]:
        if "weights" not in self._tensors:
            return {}
        return dict(zip(self._index, self._tensors["weights"].tolist(), strict=True))

    def _tokenise(self, text: str) -> Words:
        text = text.lower()
        for pattern, replacement in _REPLACEMENTS:
            text = pattern.sub(replacement, text)
        if "@" in text:
            text = _ADDRESS.sub(" emailaddr ", text)
        words = dict.fromkeys(split_words(text, grams="both"))
        return porter_stems([word for word in words if len(word) > 1 or not word.isascii()])

    def _words(self, message: Message) -> Words:
        if isinstance(message, StemmedMessage):
            return message.text.split()
        return super()._words(message)

    def _fit(self, documents: list[Words], is_spam: IsSpam) -> None:
        with needs_extra("workbench"):
            from despam.models.svm_training import train_svm
        path = self.settings.vocabulary
        self._index = index_of(
            read_vocabulary(path) if path else common_words(documents, self.settings.min_count)
        )
        bags = self._bags(documents)
        if not bags.indices.size:
            raise ModelError(f"no word of {path} is in the training messages; list their stems")
        self._tensors = train_svm(bags, len(self._index), is_spam, self.settings, self.on_progress)

    def _score(self, documents: list[Words]) -> Scores:
        if self.settings.kernel == "linear":
            sums = self._bags(documents).sums(self._tensors["weights"])
            return sums + float(self._tensors["bias"])
        return np.array([self._rbf_score(self._distances(words)) for words in documents])

    def _pushes(self, words: Words) -> dict[str, float]:
        known = {word: self._index[word] for word in words if word in self._index}
        if self.settings.kernel == "linear":
            return {word: float(self._tensors["weights"][index]) for word, index in known.items()}
        distances = self._distances(words)
        score = self._rbf_score(distances)
        pushes = {}
        for word, index in known.items():
            without = distances - 1
            without[self._holders(index)] += 2
            pushes[word] = score - self._rbf_score(without)
        return pushes

    def _holders(self, index: int) -> NDArray[np.int32]:
        """The support vectors that have this word."""
        starts = self._tensors["holder_starts"]
        return self._tensors["holders"][starts[index] : starts[index + 1]]

    def _distances(self, words: Words) -> Scores:
        """The squared distance to each support vector: the words that only one of the two has."""
        known = self._known(words)
        distances: Scores = self._tensors["support_lengths"] + float(len(known))
        for index in known:
            distances[self._holders(index)] -= 2
        return distances

    def _rbf_score(self, distances: Scores) -> float:
        kernel = np.exp(-self._tensors["gamma"] * distances)
        return float(kernel @ self._tensors["support_weights"] + self._tensors["bias"])
