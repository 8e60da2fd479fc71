"""What a character is once any disguise is taken off."""

import unicodedata
from enum import IntEnum
from functools import cache, lru_cache
from pathlib import Path

# Each line holds a letter, and then those that pass for it.
LOOK_ALIKES = Path(__file__).with_name("look_alikes.txt")


class Kind(IntEnum):
    INVISIBLE = 1
    BREAK = 2  # No character: the padding between two messages.
    SPACE = 3
    SYMBOL = 4
    DIGIT = 5
    LOWER = 6
    UPPER = 7
    SYLLABLE = 8  # Korean has spaces, but each of its blocks says as much as a short word.
    UNSPACED = 9  # A letter of a script whose words are not told apart by spaces.


# For patterns: Thai, Lao, Burmese and Khmer, which are written without spaces.
UNSPACED_ALPHABETS = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"

_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"
_TYPOGRAPHIC = str.maketrans("‘’“”–—", "''\"\"--")
_UNSPACED_SCRIPTS = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")


@lru_cache(4096)
def plain_character(character: str) -> tuple[Kind, str]:
    """Its kind, and the lower-case letter that it looks like.

    Real Russian or Greek is folded too, the same way each time, so it loses nothing.
    """
    category = unicodedata.category(character)
    if character.isspace() or character in _BLANK_LETTERS:
        return Kind.SPACE, " "
    if category in ("Cc", "Cf", "Cs", "Me") or _is_ornament(character, category):
        return Kind.INVISIBLE, ""
    compatible = unicodedata.normalize("NFKC", character)
    plain = compatible if len(compatible) == 1 else character
    if plain.isdecimal():
        return Kind.DIGIT, str(unicodedata.decimal(plain))
    if not plain.isalpha() and category[0] != "M":
        return Kind.SYMBOL, plain.translate(_TYPOGRAPHIC)
    name = unicodedata.name(plain, "")
    if name.startswith("HANGUL"):
        return Kind.SYLLABLE, plain
    if unicodedata.east_asian_width(plain) == "W" or name.startswith(_UNSPACED_SCRIPTS):
        return Kind.UNSPACED, plain
    return Kind.UPPER if plain.isupper() else Kind.LOWER, _look_alike(plain).lower()[0]


def _is_ornament(character: str, category: str) -> bool:
    """Accents, strokes and variation selectors, but not the vowel signs of Asian scripts."""
    return category == "Mn" and unicodedata.name(character, "").startswith(
        ("COMBINING", "VARIATION", "MONGOLIAN FREE")
    )


def _look_alike(letter: str) -> str:
    unaccented = unicodedata.normalize("NFD", letter)[0]
    if unaccented.isascii():
        return unaccented
    return _plain_letters().get(letter, letter)


@cache
def _plain_letters() -> dict[str, str]:
    lines = LOOK_ALIKES.read_text("utf-8").split()
    return {letter: line[0] for line in lines for letter in line[1:]}
