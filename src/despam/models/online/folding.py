"""Turns a batch of texts into one array of symbols, with their disguises taken off."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from despam.message.letters import Kind, plain_character
from despam.models.online.hashing import Hashes, name_hash

PADDING = 4  # Symbols after each text, so that no n-gram spans two.
_PADDING_OFFSETS = np.arange(1, PADDING + 1)
_LONGEST_CJK_GAP = 3

_INVISIBLE, _BREAK, _SPACE, _SYMBOL, _DIGIT, _LOWER, _UPPER, _SYLLABLE, _ = map(np.uint8, Kind)
Kinds = NDArray[np.uint8]
Mask = NDArray[np.bool_]

# For each code point met so far: its kind in the low byte, under the hash of its plain form.
_entries = np.zeros(0x110000, np.uint32)


class Folded(NamedTuple):
    """Text `i` and its padding lie from `bounds[i]` to `bounds[i + 1]`."""

    symbols: Hashes
    kinds: Kinds
    bounds: NDArray[np.intp]
    spaced_letters: NDArray[np.intp]  # For each text, how many were s p a c e d out.


def fold(texts: Sequence[str]) -> Folded:
    padding = " " * PADDING
    joined = padding.join(["", *texts, ""]).encode("utf-32-le", "replace")
    entries = _look_up(np.frombuffer(joined, "<u4"))
    bounds = (np.array([0, *map(len, texts)]) + PADDING).cumsum()
    entries[bounds[:, None] - _PADDING_OFFSETS] ^= _SPACE ^ _BREAK
    kinds = entries.astype(np.uint8)
    if kinds.min() == _INVISIBLE:
        entries, kinds, bounds = _keep(kinds != _INVISIBLE, entries, bounds)
    joints = _joints(kinds)
    is_letter = kinds >= _LOWER
    [spaced] = (joints[1:-1] & is_letter[:-2] & is_letter[2:]).nonzero()
    spaced_letters = differences(spaced.searchsorted(bounds))
    dropped = joints | _idle_spaces(kinds) | _gaps_in_unspaced_script(kinds)
    entries, kinds, bounds = _keep(~dropped, entries, bounds)
    return Folded(entries | np.uint32(0xFF), kinds, bounds, spaced_letters)


def differences(numbers: NDArray[Any]) -> NDArray[Any]:
    """As `np.diff`, whose checks take longer than the work does on one message."""
    steps: NDArray[Any] = numbers[1:] - numbers[:-1]
    return steps


def _look_up(code_points: NDArray[np.uint32]) -> NDArray[np.uint32]:
    entries = _entries.take(code_points, mode="wrap")
    if entries.min():
        return entries
    for code_point in set(code_points[entries == 0].tolist()):
        kind, plain = plain_character(chr(code_point))
        _entries[code_point] = name_hash(plain) & ~0xFF | kind
    return _entries.take(code_points)


def _keep(
    wanted: Mask, entries: Hashes, bounds: NDArray[np.intp]
) -> tuple[Hashes, Kinds, NDArray[np.intp]]:
    [kept] = wanted.nonzero()
    entries = entries.take(kept, mode="wrap")
    return entries, entries.astype(np.uint8), kept.searchsorted(bounds)


def _idle_spaces(kinds: Kinds) -> Mask:
    """All but the first of a run, and those beside a symbol: "$ 25 !" reads as "$25!"."""
    idle: Mask = kinds == _SPACE
    idle[1:-1] &= (kinds[:-2] <= _SYMBOL) | (kinds[2:] == _SYMBOL)
    return idle


def _joints(kinds: Kinds) -> Mask:
    """The separators inside "f r e e !" and "f.r.e.e"."""
    is_space = kinds == _SPACE
    joints = np.zeros(len(kinds), bool)
    for is_part, is_separator in (
        (kinds > _SPACE, is_space),
        (kinds >= _LOWER, is_space | (kinds == _SYMBOL)),
    ):
        is_alone = is_part[1:-1] & ~(is_part[:-2] | is_part[2:])
        joints[2:-2] |= is_alone[:-2] & is_separator[2:-2] & is_alone[2:]
    return joints


def _gaps_in_unspaced_script(kinds: Kinds) -> Mask:
    """The spaces and symbols between two Chinese characters, and their like."""
    is_unspaced = kinds >= _SYLLABLE
    gaps = np.zeros(len(kinds), bool)
    if is_unspaced.any():
        is_gap = (kinds == _SPACE) | (kinds == _SYMBOL)
        opened = is_unspaced
        for width in range(1, _LONGEST_CJK_GAP + 1):
            opened = opened[:-1] & is_gap[width:]
            closed = opened[:-1] & is_unspaced[width + 1 :]
            for offset in range(1, width + 1):
                gaps[offset : offset + len(closed)] |= closed
    return gaps
