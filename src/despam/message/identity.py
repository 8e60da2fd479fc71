"""Tells whether two copies are one message."""

from hashlib import blake2b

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
    return blake2b(b" ".join("\0".join(parts).encode().split()), digest_size=16).digest()
