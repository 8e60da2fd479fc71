"""Tells whether two copies are one message."""

from hashlib import sha256

from despam.message.record import Message


def identity(message: Message) -> bytes:
    """The same wherever a mail was copied from, since it leaves out what delivery changes."""
    parts = (
        "mail" if message.is_mail else "text",
        message.message_id,
        message.date,
        message.sender,
        message.subject,
        message.text,
        *message.attachments,
        *(host for host, _ in message.links),
    )
    return sha256("\0".join(parts).encode().translate(None, b" \t\r\n")).digest()[:16]
