"""Turns a mail (bytes) or a text (str) into the one `Message` that every model sees."""

from despam.message.mail import parse_mail
from despam.message.record import MAX_TEXT, Message

__all__ = ["Message", "RawMessage", "parse"]

RawMessage = str | bytes


def parse(raw: RawMessage) -> Message:
    """Read any message, however broken."""
    if isinstance(raw, str):
        text = raw.strip()[:MAX_TEXT].replace("\r\n", "\n")
        # A lone surrogate could be neither printed nor stored.
        return Message(text if text.isascii() else text.encode(errors="replace").decode())
    if isinstance(raw, bytes):
        return parse_mail(raw)
    raise TypeError(f"a message is str (a text) or bytes (a mail), not {type(raw).__name__}")
