"""Senders who are always allowed or always blocked."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal

from despam.errors import DespamError
from despam.message import Message
from despam.message.authentication import dmarc_result
from despam.message.domains import is_public_suffix
from despam.verdict import Thresholds, Verdict

Action = Literal["allow", "block"]
Rules = Mapping[str, Action]  # By address or domain.

_CERTAIN = 10.0  # Log-odds.
_SENDER = re.compile(r"""(?:([^\s<>()",;:@]+)@)?((?:[\w-]+\.)+[\w-]+)""")


def sender_pattern(written: str) -> str:
    """An address or a domain, as rules hold it."""
    found = _SENDER.fullmatch(written.strip().lower().removeprefix("*").removeprefix("@"))
    if not found:
        raise DespamError(
            f"{written!r} is not an address or a domain; give one such as ann@example.org or "
            "example.org, since anyone can use any display name"
        )
    if not found[1] and is_public_suffix(found[2]):
        raise DespamError(f"{found[2]} is shared by many owners; give a domain under it")
    return _with_ascii_domain(found[0])


def apply_rules(
    verdict: Verdict,
    mail: Message,
    rules_by_layer: Sequence[Rules],
    thresholds: Thresholds,
    trusted_servers: Collection[str],
) -> Verdict:
    """The last layer's rules come first, and among them the one that fits most closely."""
    for rules in reversed(rules_by_layer):
        for pattern in _patterns(mail.sender):
            if rules.get(pattern) == "block":
                return Verdict("spam", max(verdict.score, _CERTAIN), f"block {pattern}")
            if pattern in rules:
                # An address can be forged, so on its own it earns delivery and no more.
                is_proven = dmarc_result(mail, trusted_servers) == "pass"
                score = min(verdict.score, -_CERTAIN if is_proven else thresholds.spam)
                return Verdict(thresholds.label(score), score, f"allow {pattern}")
    return verdict


def _patterns(address: str) -> Iterator[str]:
    address = _with_ascii_domain(address)
    yield address
    domain = address.rpartition("@")[2]
    while "." in domain:
        yield domain
        domain = domain.partition(".")[2]


def _with_ascii_domain(sender: str) -> str:
    if sender.isascii():
        return sender
    mailbox, at, domain = sender.rpartition("@")
    labels = (
        label if label.isascii() else "xn--" + label.encode("punycode").decode()
        for label in domain.split(".")
    )
    return mailbox + at + ".".join(labels)
