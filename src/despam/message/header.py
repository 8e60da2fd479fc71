"""Reads who sent a mail, and what about, from its header."""

import re
from functools import lru_cache

from despam.message.charsets import decode_field, decode_text
from despam.message.record import Message

MAX_HEADER = 100_000  # Bytes, as in Postfix's default limit.
_MAX_VALUE = 1000
_MAX_REPEATS = 8

# The commonest fields that are kept need no look, which saves half of the work.
_FIELD = re.compile(
    r"(\n(?![ \t]|Received:|List-|Content-T|To:|Cc:|MIME-|Sender:|Precedence:|X-Mailer:)"
    r"[!-9;-~]++[ \t]*+:)(.*+(?:\n[ \t].*+)*+)"
)
_READ_ONCE = {"subject", "from", "date", "message-id", "reply-to"}
_READ_EACH = {"dkim-signature", "authentication-results"}
# Verdicts of filters can be forged, and the marks of a mailbox differ between copies of one mail.
_ADDED_LATER = (
    ".*(?:spam|junk|virus|scann).*|status|content-length|lines|return-path|delivered-to"
    "|delivery-date|envelope-to|received-spf|x-(?:status|keywords|uid|imap|folder|label|bogo"
    "|original-to|mozilla-|gmail-|gm-|envelope-|evolution|forefront-|ms-exchange-|crm114-|sieve).*"
)
# These are long and random, and would crowd out the fields that say something.
_OPAQUE = "arc-.*|autocrypt|.*signature|.*-eid"
_LEFT_OUT = re.compile(f"{_ADDED_LATER}|{_OPAQUE}")
_SPAM_TAG = re.compile(
    r"[\[{(*]\*{0,4} ?(?i:(?:(?:possible|probable|suspected) )?(?:spam|junk))\b[^\]})*]{0,12}"
    r"(?:[\]})]|\*+):? ?"
)
_ADDRESS = re.compile(r"""[^\s<>()",;:@]{1,64}+@[^\s<>()",;:@]{1,253}+""")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"|\([^()]*+\)')
_SIGNER = re.compile(r";\s*+d\s*=\s*([\w.-]{1,253})")


def read_header(header: bytes) -> Message:
    """A message with the fields that the header settles."""
    # Latin-1 keeps the bytes as they are, until each field is decoded on its own.
    pieces = _FIELD.split(header[:MAX_HEADER].decode("latin-1"))
    message = Message("", is_mail=True)
    first: dict[str, str] = {}
    for at in range(1, len(pieces), 3):
        if name := _name_if_left_out(pieces[at]):
            if name in _READ_ONCE:
                first.setdefault(name, pieces[at + 1][:_MAX_VALUE].strip())
            elif name in _READ_EACH:
                _add_repeated(message, name, pieces[at + 1][:_MAX_VALUE])
            pieces[at] = pieces[at + 1] = ""
    message.header = others = "".join(pieces)
    message.subject = _SPAM_TAG.sub("", decode_field(_unicode(first.get("subject", ""))))
    message.message_id = first.get("message-id", "")
    message.date = first.get("date", "")
    message.sender_name, message.sender = _mailbox(first.get("from", ""))
    if "reply-to" in first:
        message.reply_to = _mailbox(first["reply-to"])[1]
    message.is_from_list = "\nList-Post:" in others or "\nMailing-List:" in others
    message.is_reply = "\nIn-Reply-To:" in others or "\nReferences:" in others
    return message


def _add_repeated(message: Message, name: str, value: str) -> None:
    if name == "authentication-results":
        message.authentication = (*message.authentication, value.strip())[:_MAX_REPEATS]
    elif signer := _SIGNER.search(";" + value):
        message.signers = (*message.signers, signer[1].lower())[:_MAX_REPEATS]


@lru_cache(1024)
def _name_if_left_out(written: str) -> str:
    """The name, in lower case, of a field that does not belong in `Message.header`."""
    name = written.strip("\n\t :").lower()
    return name if name in _READ_ONCE | _READ_EACH or _LEFT_OUT.fullmatch(name) else ""


def _unicode(value: str) -> str:
    return value if value.isascii() else decode_text(value.encode("latin-1"))


@lru_cache(4096)
def _mailbox(value: str) -> tuple[str, str]:
    """The display name and the address. An address inside the name is never taken as real."""
    value = _unicode(value)
    bare = _QUOTED.sub("", value)
    found = _ADDRESS.search(bare, bare.rfind("<") + 1)
    address = found[0] if found else ""
    name = "".join(value.rsplit(address, 1)) if address else value
    return decode_field(name).strip("\"'<>(), "), address.lower().rstrip(".")
