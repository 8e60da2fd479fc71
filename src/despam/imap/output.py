"""What a run tells whoever started it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from despam.imap.mail import Mail
from despam.verdict import Explanation


class Filing(NamedTuple):
    """A line of the log."""

    action: Literal["moved", "would move"]
    folder: str
    probability: float | None  # None when a move is undone.
    sender: str
    subject: str
    explanation: Explanation | None


class Output(NamedTuple):
    say: Callable[[str], None]
    log: Callable[[Filing], None]
    with_progress: Callable[[Iterable[Mail], str, int], Iterator[Mail]]
