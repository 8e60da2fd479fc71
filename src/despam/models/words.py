"""Splits text in any script into words, with no dictionary for any language."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from operator import add
from typing import Any, Literal

from despam.extras import needs_extra
from despam.message.letters import UNSPACED_ALPHABETS

Tokeniser = Callable[[str], list[str]]
Grams = Literal["characters", "pairs", "both"]

_CHINESE = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
# A character is a syllable in these: Chinese, kana and Hangul.
_SYLLABLES = f"{_CHINESE}\u3041-\u30fa\u30fc-\u30ff\uac00-\ud7a3"
# The accents and vowel signs that \w leaves out: Latin, Hebrew, Arabic and Indic.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_MAX_WORD = 40  # Characters. Longer runs are codes, and would carry private text into a model.
_MAX_QUOTE = 80

_ASCII_WORD = re.compile(f"[a-z0-9']{{1,{_MAX_WORD}}}|[$]")
_ASCII_WORD_OR_PUNCTUATION = re.compile(_ASCII_WORD.pattern + r"|[!-~]")
_RUN = re.compile(
    f"([{_SYLLABLES}]+)|([{UNSPACED_ALPHABETS}]+)"
    f"|((?:[^\\W_{_SYLLABLES}{UNSPACED_ALPHABETS}]|['{_MARKS}]){{1,{_MAX_WORD}}})|(\\S)"
)
_ASCII_RUN = re.compile("[!-~]+")  # Such as a link amid Chinese.
_CHINESE_CHARACTER = re.compile(f"[{_CHINESE}]")
_KERAS_SEPARATORS = str.maketrans(dict.fromkeys('!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~\t\n', " "))


def split_words(text: str, *, grams: Grams = "characters", punctuation: bool = False) -> list[str]:
    """The lower-case words, currency signs and emoji of a text, in order.

    Chinese, Japanese and Korean give their characters, overlapping pairs of them, or both: pairs
    are for models that do not see order. Thai and its like always give pairs of letters.
    """
    if text.isascii():
        return (_ASCII_WORD_OR_PUNCTUATION if punctuation else _ASCII_WORD).findall(text.lower())
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    return _pieces(text, grams, punctuation)


def keras_words(text: str) -> list[str]:
    """The words that Keras's `Tokenizer` gives by default, which published counts rest on."""
    return [word for word in text.lower().translate(_KERAS_SEPARATORS).split(" ") if word]


def chinese_characters(text: str) -> list[str]:
    return _CHINESE_CHARACTER.findall(text)


def porter_stems(words: list[str]) -> list[str]:
    # A stemmer must not be shared between threads, and one without a cache is cheap to make.
    stems = _porter_stemmer()().stemWords(words)
    return [stem or word for stem, word in zip(stems, words, strict=True)]


def as_written(text: str, tokenise: Tokeniser) -> dict[str, str]:
    """For each word that `tokenise` makes of a text, the shortest piece that it came from."""
    pieces = dict.fromkeys([*_pieces(text, "both", True), *_ASCII_RUN.findall(text), *text.split()])
    written: dict[str, str] = {}
    for piece in sorted(pieces, key=len):
        for word in tokenise(piece):
            written.setdefault(word, piece[:_MAX_QUOTE])
    return written


def _pieces(text: str, grams: Grams, punctuation: bool) -> list[str]:
    pieces: list[str] = []
    for syllables, letters, word, sign in _RUN.findall(text):
        if word:
            pieces.append(word)
        elif run := letters or (grams == "pairs" and syllables):
            pieces += _pairs(run) or [run]
        elif syllables:
            pieces += [*syllables, *_pairs(syllables)] if grams == "both" else syllables
        elif unicodedata.category(sign).startswith(("S", "P") if punctuation else ("Sc", "So")):
            pieces.append(sign)
    return pieces


def _pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:]))


@cache
def _porter_stemmer() -> Callable[[], Any]:
    with needs_extra("workbench"):
        from Stemmer import Stemmer
    return partial(Stemmer, "porter", 0)
