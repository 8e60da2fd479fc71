"""Finds the words in folded texts, with no tokeniser for any one language."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from despam.message.letters import Kind
from despam.models.online.folding import Folded, Kinds, differences
from despam.models.online.hashing import MIXER, Hashes


class Tokens(NamedTuple):
    """Each word, number, symbol and Chinese character, and the break before and after each text."""

    hashes: Hashes
    starts: NDArray[np.intp]


class Words(NamedTuple):
    """The tokens that are made of letters, in order."""

    hashes: Hashes
    rows: NDArray[np.intp]
    kinds: Kinds  # Of each one's first letter.


def find_tokens(text: Folded) -> Tokens:
    kinds = text.kinds
    is_joining = (kinds >= Kind.DIGIT.value) & (kinds <= Kind.UPPER.value)
    continues = kinds == Kind.BREAK.value
    continues[1:] &= continues[:-1]
    continues[1:] |= is_joining[1:] & is_joining[:-1]
    continues[0] = False
    [starts] = ((kinds != Kind.SPACE.value) & ~continues).nonzero()
    # Each letter is mixed with the one before it, so that their order counts.
    mixed = np.zeros_like(text.symbols)
    np.multiply(text.symbols[:-1] >> 3, continues[1:], out=mixed[1:])
    mixed ^= MIXER
    mixed *= text.symbols
    mixed *= kinds > Kind.SPACE.value
    sums = mixed.cumsum(dtype=np.uint32)
    return Tokens(differences(sums.take(np.append(starts, len(sums)) - 1, mode="clip")), starts)


def words_among(tokens: Tokens, text: Folded) -> Words:
    kinds = text.kinds.take(tokens.starts)
    [of_letters] = (kinds >= Kind.LOWER.value).nonzero()
    counts = differences(tokens.starts.take(of_letters).searchsorted(text.bounds))
    return Words(
        hashes=tokens.hashes.take(of_letters),
        rows=np.arange(len(counts)).repeat(counts),
        kinds=kinds.take(of_letters),
    )
