"""Reads a mail as its recipient would see it."""

import re
from itertools import islice

from despam.message.header import read_header
from despam.message.html import read_html
from despam.message.links import MAX_LINKS, links_in_text
from despam.message.mime import MAX_PARTS, Part, leaves, split_header
from despam.message.record import MAX_TEXT, Message
from despam.message.signals import find_signals

MAX_MAIL = 1_000_000  # Bytes of the body that are read. The text comes before the attachments.
_MAX_ATTACHMENTS = 20

_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:>?From (?! *:).*\n)?")
_ESCAPED_FROM = re.compile(r"\n>++From ")
_LOOKS_LIKE_HTML = re.compile(r"\s*<(?:!doctype html|html|body)", re.IGNORECASE)


def header_and_body(raw: bytes) -> tuple[bytes, bytes]:
    """As far as they are read, and the same for all copies of a mail."""
    header, body = split_header(_as_sent(raw))
    return header, body[:MAX_MAIL]


def parse_mail(raw: bytes) -> Message:
    header, body = header_and_body(raw)
    message = read_header(header)
    pages: list[Part] = []
    plain: list[Part] = []
    attached_texts: list[Part] = []
    for part in islice(leaves(header, body), MAX_PARTS):
        is_text = part.media_type.startswith("text/")
        if is_text and not part.is_attached:
            (pages if part.media_type == "text/html" else plain).append(part)
        elif len(message.attachments) < _MAX_ATTACHMENTS:
            message.attachments += (f"{part.media_type} {part.file_name[-100:]}",)
            attached_texts += [part] if is_text else []
    # Mail clients show the HTML, so a plain part beside it may say anything.
    for shown in (pages, plain, attached_texts):
        if shown and not message.text:
            _read_body(message, shown)
    message.signals = find_signals(message)
    return message


def _as_sent(raw: bytes) -> bytes:
    """Undo what storage does to a mail, so that all copies of it read the same."""
    raw = raw[: 3 * MAX_MAIL]
    if b"\r" in raw:
        raw = b"\n".join([*raw.splitlines(), b""])  # Faster than to replace each kind.
    preamble = _PREAMBLE.match(raw)
    raw = raw[preamble.end() if preamble else 0 :]
    return raw if raw.endswith(b"\n") else raw + b"\n"


def _read_body(message: Message, parts: list[Part]) -> None:
    texts, links = [], []
    for part in parts:
        text = "\n" + part.text()
        if ">From" in text:  # As an mbox escapes it.
            text = _ESCAPED_FROM.sub("\nFrom ", text)
        if part.media_type == "text/html" or _LOOKS_LIKE_HTML.match(text):
            text, page_links, hidden_length = read_html(text)
            links += page_links or links_in_text(text)
            message.hidden_length += hidden_length
        else:
            links += links_in_text(text)
        texts.append(text)
    message.text = "\n".join(texts).strip()[:MAX_TEXT]
    if links:
        message.links = tuple(dict.fromkeys(links))[:MAX_LINKS]
