"""Reads what the user's own mail server found out about a sender (RFC 8601)."""

import re
from collections.abc import Collection

from despam.message import signals
from despam.message.record import Message

# A sender can put "dmarc=pass" in these, by way of an address that the server quotes.
_QUOTED_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"?|\((?:[^()]|\([^()]*+\))*+\)?')
_DMARC = re.compile(r";\s*dmarc\s*=\s*(\w+)[^;]*?header\.from\s*=\s*([\w.-]+)")
_VOUCHING = (
    signals.SIGNED_BY_SENDER,
    signals.SIGNED_BY_SERVICE,
    signals.NAME_MATCHES_DOMAIN,
    signals.TEXT_NAMES_DOMAIN,
)


def dmarc_result(mail: Message, trusted_servers: Collection[str]) -> str:
    """The newest result, such as "pass", that a trusted server gave the sender's domain."""
    for field in mail.authentication:
        results = _QUOTED_OR_COMMENT.sub(" ", field.lower())
        server = results.partition(";")[0].split()[:1]
        if server and server[0] in trusted_servers and (dmarc := _DMARC.search(results)):
            return dmarc[1] if dmarc[2] == mail.sender.rpartition("@")[2] else ""
    return ""


def note_forgery(mail: Message, trusted_servers: Collection[str]) -> None:
    """Replace the signals that vouch for a sender who turned out to be forged."""
    if not mail.is_from_list and dmarc_result(mail, trusted_servers) == "fail":
        replaced = (*_VOUCHING, signals.FAILS_DMARC)
        others = (signal for signal in mail.signals if signal not in replaced)
        mail.signals = (*others, signals.FAILS_DMARC)
