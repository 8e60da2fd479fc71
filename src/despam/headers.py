"""The header fields that carry a verdict, in the form that SpamAssassin made usual."""

import math
import re

from despam.verdict import Thresholds, Verdict

FIELD_NAMES = ("X-Spam-Flag", "X-Spam-Status", "X-Spam-Score")
REQUIRED_POINTS = 5.0

_BLANK_LINE = re.compile(rb"^\r?\n", re.MULTILINE)
_EARLIER_FIELD = re.compile(
    rb"^(?:%b)[ \t]*:.*\n?(?:[ \t].*\n?)*" % "|".join(FIELD_NAMES).encode(),
    re.IGNORECASE | re.MULTILINE,
)
# An mbox's From line has to stay first, and an indented line must not become part of our field.
_LEADING_LINES = re.compile(rb"(?:From (?! *:).*\n)?(?:[ \t].*\n)*")


def points(verdict: Verdict, thresholds: Thresholds) -> float:
    """The score on SpamAssassin's scale, to one decimal: 5 or more if and only if it is spam."""
    shifted = math.floor((verdict.score - thresholds.spam + REQUIRED_POINTS) * 10) / 10
    if verdict.label == "spam":
        return max(shifted, REQUIRED_POINTS)
    return min(shifted, REQUIRED_POINTS - 0.1)


def verdict_fields(verdict: Verdict, thresholds: Thresholds) -> list[tuple[str, str]]:
    is_spam, score = verdict.label == "spam", f"{points(verdict, thresholds):.1f}"
    status = (
        f"{'Yes' if is_spam else 'No'}, score={score} required={REQUIRED_POINTS} "
        f"verdict={verdict.label} probability={verdict.probability:.3f}"
    )
    if verdict.rule:
        status += f" rule={verdict.rule.split()[0]}"
    return list(zip(FIELD_NAMES, ("YES" if is_spam else "NO", status, score), strict=True))


def header_length(mail: bytes) -> int:
    """Where the blank line after the header starts, or the mail ends."""
    blank_line = _BLANK_LINE.search(mail)
    return blank_line.start() if blank_line else len(mail)


def without_verdict(mail: bytes) -> bytes:
    """The mail without any earlier verdict fields, which may be forged."""
    end = header_length(mail)
    return b"".join([_EARLIER_FIELD.sub(b"", mail[:end]), memoryview(mail)[end:]])


def with_verdict(mail: bytes, verdict: Verdict, thresholds: Thresholds) -> bytes:
    """The mail with the verdict's fields at its top, in place of any earlier ones."""
    mail = without_verdict(mail)
    leading = _LEADING_LINES.match(mail, 0, header_length(mail))
    at = leading.end() if leading else 0
    newline = "\r\n" if mail.endswith(b"\r\n", 0, mail.find(b"\n", at) + 1) else "\n"
    fields = "".join(
        f"{name}: {value}{newline}" for name, value in verdict_fields(verdict, thresholds)
    )
    return b"".join([mail[:at], fields.encode(), memoryview(mail)[at:]])
