"""Recognises a message that a person corrected, and the rest of its campaign.

Weights alone cannot promise that: to move one message far they must move all that share its
common words, and with no ham taught nothing holds wanted mail back.
"""

import zlib

import numpy as np

from despam.message import Message
from despam.message.letters import Kind
from despam.models.online.features import Features
from despam.models.online.hashing import MIXER, Hashes, name_hash, pairs

BANDS = 12
BANDS_FOR_A_MATCH = 4  # Usual from about 60% of words and word pairs in common.

_SHUFFLES = np.array([[name_hash(str(shuffle)) | 1] for shuffle in range(2 * BANDS)], np.uint32)
_FEWEST_WORDS = 5


def fingerprints(features: Features) -> Hashes:
    """A row for each message: a key for all of it, then one for each band of its MinHash."""
    messages, (words, rows, kinds) = features.messages, features.words
    keys = np.empty((len(messages), 1 + BANDS), np.uint32)
    senders = [message.sender for message in messages]
    keys.T[:] = list(map(_hash, senders, features.texts))
    counts = np.bincount(rows, minlength=len(messages))
    if counts.max() < _FEWEST_WORDS:
        return keys
    runs = [words]
    for _ in range(3):
        longer = runs[-1].copy()
        np.copyto(longer[1:], pairs(runs[-1]), where=rows[1:] == rows[:-1])
        runs.append(longer)
    # Where a word is one character, any two texts share most words and pairs, so take 3 and 4.
    shingles = np.where(kinds >= Kind.SYLLABLE.value, runs[2:], runs[:2]).ravel("F")
    shingles ^= shingles >> 15
    starts = 2 * (counts.cumsum() - counts)
    least = np.minimum.reduceat(_SHUFFLES * shingles, starts[counts > 0], axis=1).T
    bands = (least[:, :BANDS] * MIXER + least[:, BANDS:])[counts[counts > 0] >= _FEWEST_WORDS]
    long_enough = np.flatnonzero(counts >= _FEWEST_WORDS)
    circles = np.array([_circle(messages[row]) for row in long_enough.tolist()], np.uint32)
    keys[long_enough, 1:] = bands ^ circles[:, None]
    return keys


def _circle(message: Message) -> int:
    """Fraud copies real notices word for word, and all posts to a list share its footer."""
    return _hash(message.sender) if message.is_from_list else _hash(*message.signals)


def _hash(*parts: str) -> int:
    return zlib.crc32("\0".join(parts).encode())
