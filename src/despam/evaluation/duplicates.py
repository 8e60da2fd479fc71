"""Finds exact and near duplicates, in any script, in time that grows with the corpus.

Two texts are near duplicates when about half of their character 4-grams are shared, once case,
spacing, punctuation and the values of digits are set aside. MinHash signatures estimate that
share, and only texts whose signatures sort side by side are compared.

A group's id is the position of its first text, so `groups == arange(n)` picks one of each.
"""

import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Groups = NDArray[np.intp]
_Signatures = NDArray[np.uint16]

_GRAM = 4
_PADDING = "\0" * (_GRAM - 1)
_COMPARED_LENGTH = 4000  # Characters: about two pages.
_HASHES = 64
_NEAR = _HASHES // 2
_RELATED = _HASHES // 5
_BATCH_LENGTH = 100_000  # Characters hashed at a time, so that they stay in the CPU's cache.
_MULTIPLIERS = np.random.RandomState(0).randint(2**32, size=_HASHES, dtype=np.uint32) | 1


def exact_groups(texts: Iterable[Hashable]) -> Groups:
    """For each text, the position of the first that equals it."""
    first: dict[Hashable, int] = {}
    return np.fromiter((first.setdefault(text, at) for at, text in enumerate(texts)), np.intp)


def near_groups(texts: Sequence[str]) -> Groups:
    """For each text, the position of the first in its group of exact and near duplicates."""
    folding = _Folding()
    folded = [text[:_COMPARED_LENGTH].translate(folding) or text.strip() for text in texts]
    distinct, positions = np.unique(exact_groups(folded), return_inverse=True)
    signatures = _signatures([folded[at] for at in distinct])
    return distinct[_merge(signatures, _near_pairs(signatures))][positions]


def is_first(groups: Groups) -> NDArray[np.bool_]:
    """Which texts are the first of their group."""
    first: NDArray[np.bool_] = groups == np.arange(len(groups))
    return first


class _Folding(dict[int, str]):
    """A table for `str.translate` that keeps letters, marks and emoji, and makes digits 0."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category == "Nd":
            self[code] = "0"
        elif category.startswith(("L", "M", "So")):
            self[code] = unicodedata.normalize("NFKC", character).casefold()
        else:
            self[code] = ""
        return self[code]


def _signatures(texts: Sequence[str]) -> _Signatures:
    signatures = np.empty((len(texts), _HASHES), np.uint16)
    starts = np.cumsum([0, *(len(text) + len(_PADDING) for text in texts)])[:-1]
    batches = np.unique(starts // _BATCH_LENGTH, return_index=True)[1]
    for first, end in pairwise([*batches, len(texts)]):
        grams = _hashed_grams(_PADDING.join(["", *texts[first:end], ""]))
        offsets = starts[first:end] - starts[first]
        for column, multiplier in enumerate(_MULTIPLIERS):
            # The low 16 bits of the least hash are enough to tell two grams apart.
            signatures[first:end, column] = np.minimum.reduceat(grams * multiplier, offsets)
    return signatures


def _hashed_grams(text: str) -> NDArray[np.uint32]:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    grams = np.ones(len(codes) - _GRAM + 1, np.uint32)
    for offset in range(_GRAM):
        grams += codes[offset : offset + len(grams)]
        grams *= _MULTIPLIERS[offset]
        grams ^= grams >> 15
    return grams


def _near_pairs(signatures: _Signatures) -> list[list[int]]:
    """Sort by each band of four hashes in turn, and keep the neighbours that are near."""
    pairs = []
    for band in signatures.view(np.uint64).T:
        order = np.argsort(band, kind="stable")
        ranked = signatures[order]
        shared = (ranked[1:] == ranked[:-1]).sum(axis=1)
        pairs.append(np.c_[-shared, order[:-1], order[1:]][shared >= _NEAR])
    nearest_first: list[list[int]] = np.unique(np.concatenate(pairs), axis=0)[:, 1:].tolist()
    return nearest_first


def _merge(signatures: _Signatures, pairs: list[list[int]]) -> Groups:
    """Join the groups of each pair, unless their first texts have too little in common.

    Without that check, small steps from text to text would chain unrelated ones into one group.
    """
    parents = list(range(len(signatures)))

    def first_of(text: int) -> int:
        while parents[text] != text:
            parents[text] = text = parents[parents[text]]
        return text

    for pair in pairs:
        early, late = sorted(map(first_of, pair))
        if early != late and np.count_nonzero(signatures[early] == signatures[late]) >= _RELATED:
            parents[late] = early
    return np.fromiter(map(first_of, range(len(parents))), np.intp)
