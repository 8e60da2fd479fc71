"""The words that best tell apart the spam and the ham that were taught lately."""

import heapq
import math
from collections import Counter

from despam.models.words import split_words
from despam.servers.http.schemas import Word, Words
from despam.spam_filter import SpamFilter

_EXAMPLES = 1000
_CHARACTERS = 3000
_WORDS_EACH_WAY = 10
_SMOOTHING = 0.05  # Added to both shares, so that a word in one example does not come first.


def telling_words(spam_filter: SpamFilter) -> Words:
    examples = spam_filter.examples(_EXAMPLES)
    totals = Counter(example.label for example in examples)
    spam, ham = Counter[str](), Counter[str]()
    for example in examples:
        words = set(split_words(example.message.content[:_CHARACTERS], grams="pairs"))
        (spam if example.label == "spam" else ham).update(words)
    if len(totals) < 2:
        return Words(spam=[], ham=[])

    def log_ratio(word: str) -> float:
        in_spam, in_ham = spam[word] / totals["spam"], ham[word] / totals["ham"]
        return math.log((in_spam + _SMOOTHING) / (in_ham + _SMOOTHING))

    ratios = {word: log_ratio(word) for word in sorted(spam | ham) if not word.isdigit()}

    def strongest(sign: int) -> list[Word]:
        best = heapq.nlargest(_WORDS_EACH_WAY, ratios, key=lambda word: sign * ratios[word])
        telling = [word for word in best if sign * ratios[word] > 0]
        return [Word(word=word, spam=spam[word], ham=ham[word]) for word in telling]

    return Words(spam=strongest(1), ham=strongest(-1))
