"""What the store reports."""

from typing import NamedTuple

from despam.message import Message
from despam.verdict import Label


class Learned(NamedTuple):
    spam: int = 0  # Examples learned, those that were relabelled among them.
    ham: int = 0
    relabelled: int = 0
    known: int = 0  # Taught before, or given twice.
    dropped: int = 0  # To stay within the limit.


class Counted(NamedTuple):
    """What was imported, or erased."""

    examples: int = 0
    rules: int = 0


class StoredExample(NamedTuple):
    id: str
    label: Label
    learned_at: int  # Unix time.
    is_correction: bool
    message: Message  # The extract that is kept.


class Status(NamedTuple):
    store: str
    exists: bool
    user: str | None
    limit: int
    spam: int = 0
    ham: int = 0
    corrections: int = 0
    rules: int = 0
    users: int = 0
    bytes: int = 0
