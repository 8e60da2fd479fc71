"""Finds where links lead, and where they claim to."""

import re

MAX_LINKS = 12
_SEARCHED = 3000  # Characters of a text.

# As in a browser, a backslash ends the host and anything before an @ is a user name.
_HOST = r"(?:[^\s/\\?#@<>]{0,200}+@)?([\w.%-]{1,253}+)"
_LINK = re.compile(rf"\s*https?:[/\\]*{_HOST}")
_LINK_IN_TEXT = re.compile(rf"://{_HOST}")
_SHOWN = re.compile(r"\s*(?:https?://|(?=www\.))([\w-]+(?:\.[\w-]+)+)", re.IGNORECASE)


def link_host(url: str) -> str:
    found = _LINK.match(url)
    return found[1].rstrip(".") if found else ""


def shown_host(link_text: str) -> str:
    """The host that a link's text shows, if that text is itself a web address."""
    found = _SHOWN.match(link_text, 0, 300)
    return found[1].lower() if found else ""


def links_in_text(text: str) -> list[tuple[str, str]]:
    first = text.find("://", 0, _SEARCHED)
    if first < 0:
        return []
    hosts = _LINK_IN_TEXT.findall(text, first, _SEARCHED)
    return [(host.lower().rstrip("."), "") for host in hosts[:MAX_LINKS]]
