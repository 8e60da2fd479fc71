"""The parsed form of a message."""

from dataclasses import dataclass, fields
from operator import attrgetter

MAX_TEXT = 50_000  # Characters: twenty printed pages.


@dataclass(slots=True)
class Message:
    """What a reader would see of a message, and who sent it. A text has only `text`."""

    text: str
    is_mail: bool = False
    subject: str = ""
    header: str = ""  # The other fields, less those that filters and mailboxes add.
    message_id: str = ""
    date: str = ""
    sender_name: str = ""
    sender: str = ""  # Addresses, domains and hosts are in lower case.
    reply_to: str = ""
    signers: tuple[str, ...] = ()  # The domains named in DKIM signatures, which are not verified.
    is_from_list: bool = False  # A discussion list passed it on.
    is_reply: bool = False
    links: tuple[tuple[str, str], ...] = ()  # Each link's host, and the host that its text shows.
    attachments: tuple[str, ...] = ()  # Each one's type and file name.
    hidden_length: int = 0  # Letters in the HTML that the reader is not shown.
    authentication: tuple[str, ...] = ()  # Authentication-Results fields, newest first.
    signals: tuple[str, ...] = ()  # What the facts above say together; see signals.py.

    @property
    def content(self) -> str:
        """The subject and the text together."""
        return f"{self.subject}\n{self.text}" if self.subject else self.text

    def copy(self) -> "Message":
        """Several times as fast as `copy.copy` or `dataclasses.replace`."""
        return Message(*_values(self))


_values = attrgetter(*(field.name for field in fields(Message)))
