"""Writes the package's table of look-alike letters: python -m starter.look_alikes

It comes from Unicode's confusables, by way of disarm, which is too slow to import for one mail.
Stored weights depend on the table, so a change to it is a change of format.
"""

import sys
import unicodedata

import disarm

from despam.message.letters import LOOK_ALIKES

_CAPITAL_IS = "ІΙӀ"  # These pass for l as well, but stand in for I.


def main() -> None:
    like: dict[str, str] = {}
    for letter in filter(str.isalpha, map(chr, range(128, sys.maxunicode))):
        plain = "i" if letter in _CAPITAL_IS else disarm.canonicalize(letter).lower()
        is_own_form = unicodedata.normalize("NFKC", letter) == letter
        if is_own_form and len(plain) == 1 and plain.isalpha() and plain != letter.lower():
            like[plain] = like.get(plain, "") + letter
    LOOK_ALIKES.write_text("".join(f"{plain}{like[plain]}\n" for plain in sorted(like)), "utf-8")


if __name__ == "__main__":
    main()
