"""Ways to disguise a spam's words."""

import html
import re
import string
from dataclasses import replace

from despam.message import Message, parse

# Model-written.
HARMLESS = (
    "I spoke to my sister last night and we agreed to meet at the station on Sunday, so that we "
    "can walk to the lake together. If it rains we will stay in and finish the puzzle instead. "
    "Let me know whether that suits you, and I will tell the others when I see them at dinner."
)
_LETTERS = string.ascii_lowercase + string.ascii_uppercase


def _swapping(plain: str, disguised: str):
    table = str.maketrans(plain, disguised)
    return lambda text: text.translate(table)


def _from(first: int, count: int) -> str:
    return "".join(map(chr, range(first, first + count)))


def _joined(separator: str, words: str):
    return lambda text: re.sub(words, lambda word: separator.join(word[0]), text)


OF_WORDS = {
    "zero-width characters": _joined("\u200b", r"\w+"),
    "soft hyphens and joiners": _joined("\u00ad\u2060", r"\w+"),
    "Cyrillic look-alikes": _swapping("aceopxyiABCEHKMOPTX", "асеорхуіАВСЕНКМОРТХ"),
    "Greek look-alikes": _swapping("oavABEHIKMNOPTXYZ", "οανΑΒΕΗΙΚΜΝΟΡΤΧΥΖ"),
    "full-width letters": _swapping(_from(0x21, 94), _from(0xFF01, 94)),
    "mathematical letters": _swapping(_LETTERS, _from(0x1D41A, 26) + _from(0x1D400, 26)),
    "small capitals": _swapping("abcdefghijklmnopqrstuvwyz", "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢ"),
    "spaced words": lambda text: "  ".join(" ".join(word) for word in text.split()),
    "spaced words, run together": _joined(" ", r"[A-Za-z]{4,}"),
    "dotted words": _joined(".", r"[A-Za-z]{4,}"),
    "symbols between Chinese characters": _joined("*", r"[\u4e00-\u9fff]+"),
}


def disguised(message: Message) -> dict[str, Message]:
    """The message under each disguise that changes it."""
    found = {
        name: replace(message, text=disguise(message.text), subject=disguise(message.subject))
        for name, disguise in OF_WORDS.items()
    }
    found["harmless text appended"] = replace(message, text=f"{message.text} {HARMLESS}")
    found = {name: other for name, other in found.items() if other != message}
    if message.is_mail:
        page = f'<div style="display:none">{HARMLESS * 9}</div><p>{html.escape(message.text)}'
        shown = parse(b"Content-Type: text/html; charset=utf-8\n\n" + page.encode())
        found["harmless text hidden"] = replace(message, text=shown.text)
    return found
