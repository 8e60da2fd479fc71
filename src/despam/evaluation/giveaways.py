"""Finds features that give the label away: common in one class, and all but absent in the other.

They usually come from how a corpus was gathered, so a model that leans on them fails in use.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from despam.evaluation.dataset import count_classes
from despam.message import Message, RawMessage
from despam.message.header import MAX_HEADER
from despam.models.base import IsSpam

_SHOWN = 3  # Of each kind for each class, since one cause often makes many features.
_LEAST_MESSAGES = 8  # Seen in one class and expected in the other. Fewer could be chance.
_MOST_IN_OTHER = 0.01  # As a share of the feature's share in its own class.
# Honest spam words, such as "claim", are in a fifth of the spam at most.
_LEAST_SHARE = {"word": 0.5, "header text": 0.5}
_LEAST_SHARE_OTHERWISE = 0.25
_QUOTING_KINDS = ("word", "header text", "sender domain")

_FIELD_NAME = re.compile(rb"(?m)^([!-9;-~]{1,78}):")
_HEADER_END = re.compile(rb"\n\r?\n")
_HEADER_VALUE = re.compile(r"(?<=[\s<@(])(?<!\n)[\w\[][\w.\]-]{3,80}")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


class Giveaway(NamedTuple):
    kind: str
    value: str
    label: str
    share: float  # Of the messages with that label.
    other_share: float

    def without_quote(self) -> "Giveaway":
        return self._replace(value="") if self.kind in _QUOTING_KINDS else self


def field_names(raw: RawMessage) -> list[str]:
    """The names in a mail's header, with those that despam's models never see."""
    if isinstance(raw, str):
        return []
    header = _HEADER_END.split(raw[:MAX_HEADER].lstrip(), maxsplit=1)[0]
    return [name.decode().title() for name in _FIELD_NAME.findall(header)]


def find_giveaways(
    messages: Sequence[Message],
    is_spam: IsSpam,
    words: Sequence[Sequence[str]],
    fields: Sequence[Sequence[str]],
) -> list[Giveaway]:
    """The worst of them, given each message's words and header field names."""
    sizes = count_classes(is_spam)
    if not all(sizes.values()):
        return []
    counts: dict[str, dict[str, Counter[str]]] = {label: {} for label in sizes}
    for message, spam, own_words, own_fields in zip(messages, is_spam, words, fields, strict=True):
        of_label = counts["spam" if spam else "ham"]
        for kind, values in (("header", own_fields), ("word", own_words), *_traits(message)):
            of_label.setdefault(kind, Counter()).update(set(values))
    found = []
    for label, other in (("spam", "ham"), ("ham", "spam")):
        for kind, values_seen in counts[label].items():
            least = _LEAST_SHARE.get(kind, _LEAST_SHARE_OTHERWISE)
            least = max(least, _LEAST_MESSAGES / min(sizes.values()))
            in_other = counts[other].get(kind, Counter())
            of_kind = []
            for value, count in values_seen.items():
                share, other_share = count / sizes[label], in_other[value] / sizes[other]
                if share >= least and other_share <= _MOST_IN_OTHER * share:
                    of_kind.append(Giveaway(kind, value, label, share, other_share))
            found += sorted(of_kind, key=_worst_first)[:_SHOWN]
    return sorted(found, key=_worst_first)


def _worst_first(giveaway: Giveaway) -> tuple[float, Giveaway]:
    return giveaway.other_share - giveaway.share, giveaway


def _traits(message: Message) -> Iterator[tuple[str, Sequence[str]]]:
    yield "format", ["mail" if message.is_mail else "text"]
    if message.is_mail:
        yield "header text", _HEADER_VALUE.findall(message.header)
        yield "sender domain", message.sender.split("@")[1:]
        yield "year", _YEAR.findall(message.date)[:1]
