"""Who is behind a host name, judged from the name alone."""

import re
from functools import cache, lru_cache
from pathlib import Path

from publicsuffixlist import PSLFILE, PublicSuffixList

_FREE_MAIL = {
    *("gmail", "googlemail", "yahoo", "ymail", "yandex", "outlook", "hotmail", "live", "msn"),
    *("aol", "icloud", "me", "gmx", "web", "mail", "proton", "protonmail", "zoho", "qq", "163"),
    *("126", "sina", "foxmail", "naver", "daum", "hanmail", "rambler", "libero", "laposte"),
}
_SHORTENERS = {"bit.ly", "tinyurl.com", "cutt.ly", "is.gd", "rb.gy", "t.ly", "shorturl.at", "ow.ly"}
# Anyone can put a page on these, under a name that lends it trust.
_FREE_HOSTING = (
    *(".storage.googleapis.com", ".firebasestorage.googleapis.com", ".firebaseapp.com", ".web.app"),
    *(".pages.dev", ".workers.dev", ".r2.dev", ".blob.core.windows.net", ".web.core.windows.net"),
    *(".netlify.app", ".vercel.app", ".weebly.com", ".glitch.me", ".duckdns.org", ".ipfs.io"),
    *(".dweb.link", ".digitaloceanspaces.com", ".linodeobjects.com", ".000webhostapp.com"),
)
# Endings that cost next to nothing, and so suit a domain that is used for a day.
_CHEAP_ENDINGS = (
    *(".top", ".xyz", ".icu", ".cfd", ".sbs", ".click", ".buzz", ".rest", ".cyou", ".bond", ".lol"),
    *(".monster", ".quest", ".mom", ".pics", ".beauty", ".hair", ".skin", ".makeup", ".autos"),
    *(".boats", ".homes", ".cam", ".bid", ".win", ".loan", ".date", ".stream", ".pw", ".tk", ".ml"),
    *(".ga", ".cf", ".gq", ".my.id", ".biz.id", ".sa.com", ".za.com", ".ru.com"),
)
_NUMERIC = re.compile(r"(?:(?:0x[\da-f]+|\d+)\.?){1,4}")
_UNPRONOUNCEABLE = re.compile(r"[bcdfgj-np-tv-xz]{7}|(?:[a-z]\d+){3}[a-z]|[a-z]\d{5}")


@lru_cache(16384)
def owner_of(host: str) -> str:
    """Such as "example", for mail.example.co.uk: one firm has many endings."""
    return _registered(host).partition(".")[0]


def is_free_mail(host: str) -> bool:
    return host.partition(".")[0] in _FREE_MAIL and host == _registered(host)


def is_shortener(host: str) -> bool:
    return host in _SHORTENERS


def is_numeric(host: str) -> bool:
    return "%" in host or bool(_NUMERIC.fullmatch(host))


def is_throwaway(host: str) -> bool:
    """On free hosting, under a cheap ending, or with a name that no person chose."""
    dotted = "." + host
    return (
        dotted.endswith(_FREE_HOSTING)
        or host.endswith(_CHEAP_ENDINGS)
        or (host.endswith(".amazonaws.com") and ".s3" in dotted)
        or bool(_UNPRONOUNCEABLE.search(host) and _UNPRONOUNCEABLE.search(owner_of(host)))
    )


def are_related(owner: str, other: str) -> bool:
    """Firms send from variants of their name, such as examplemail and e-example."""
    shorter, longer = (owner, other) if len(owner) < len(other) else (other, owner)
    return owner == other or (len(shorter) > 3 and shorter in longer)


def is_public_suffix(host: str) -> bool:
    return bool(_suffixes_of(host).is_public(host))


def _registered(host: str) -> str:
    return str(_suffixes_of(host).privatesuffix(host) or host)


def _suffixes_of(host: str) -> PublicSuffixList:
    return _suffixes_under(host.rpartition(".")[2])


@lru_cache(2048)
def _suffixes_under(ending: str) -> PublicSuffixList:
    """Parsing the whole list would take a tenth of the time that a one-mail command has."""
    return PublicSuffixList(_rules_by_ending().get(ending, []), accept_encoded_idn=False)


@cache
def _rules_by_ending() -> dict[str, list[str]]:
    rules: dict[str, list[str]] = {}
    for rule in Path(PSLFILE).read_text("utf-8").split("\n"):
        if "." in rule and rule[0] != "/":
            rules.setdefault(rule.rpartition(".")[2], []).append(rule)
    return rules
