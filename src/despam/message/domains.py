"""Who is behind a host name, judged from the name alone."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from publicsuffixlist import PSLFILE, PublicSuffixList

_FREE_MAIL = re.compile(
    r"g(?:oogle)?mail|y(?:ahoo|mail|andex)|outlook|hotmail|live|msn|aol|icloud|me|gmx|web|mail"
    r"|proton(?:mail)?|zoho|qq|163|126|sina|foxmail|naver|daum|hanmail|rambler|libero|laposte"
)
_SHORTENERS = {"bit.ly", "tinyurl.com", "cutt.ly", "is.gd", "rb.gy", "t.ly", "shorturl.at", "ow.ly"}
# Anyone can put a page on these, under a name that lends it trust.
_FREE_HOSTING = re.compile(
    r"\.(?:(?:storage|firebasestorage)\.googleapis\.com|firebaseapp\.com|web\.app"
    r"|(?:pages|workers|r2)\.dev|(?:blob|web)\.core\.windows\.net|s3[\w.-]*\.amazonaws\.com"
    r"|(?:netlify|vercel)\.app|weebly\.com|glitch\.me|duckdns\.org|ipfs\.io|dweb\.link"
    r"|digitaloceanspaces\.com|linodeobjects\.com|000webhostapp\.com)$"
)
# Endings that cost next to nothing, and so suit a domain that is used for a day.
_CHEAP_ENDING = re.compile(
    r"\.(?:top|xyz|icu|cfd|sbs|click|buzz|rest|cyou|bond|monster|quest|lol|mom|pics|beauty|hair"
    r"|skin|makeup|autos|boats|homes|cam|bid|win|loan|date|stream|pw|tk|ml|ga|cf|gq|(?:my|biz)\.id"
    r"|[sz]a\.com|ru\.com)$"
)
_NUMERIC = re.compile(r"(?:(?:0x[\da-f]+|\d+)\.?){1,4}|.*%.*")
_UNPRONOUNCEABLE = re.compile(r"[bcdfgj-np-tv-xz]{7}|(?:[a-z]\d+){3}[a-z]|[a-z]\d{5}")


class Domain(NamedTuple):
    owner: str  # "example", for mail.example.co.uk: one firm has many endings.
    is_free_mail: bool
    is_shortener: bool
    is_free_hosting: bool
    is_numeric: bool
    is_throwaway: bool


@lru_cache(16384)
def domain_of(host: str) -> Domain:
    registered: str = _suffixes_of(host).privatesuffix(host) or host
    owner = registered.partition(".")[0]
    return Domain(
        owner,
        is_free_mail=host == registered and bool(_FREE_MAIL.fullmatch(owner)),
        is_shortener=host in _SHORTENERS,
        is_free_hosting=bool(_FREE_HOSTING.search("." + host)),
        is_numeric=bool(_NUMERIC.fullmatch(host)),
        is_throwaway=bool(_CHEAP_ENDING.search(host) or _UNPRONOUNCEABLE.search(owner)),
    )


def are_related(owner: str, other: str) -> bool:
    """Firms send from variants of their name, such as examplemail and e-example."""
    shorter, longer = (owner, other) if len(owner) < len(other) else (other, owner)
    return owner == other or (len(shorter) > 3 and shorter in longer)


def is_public_suffix(host: str) -> bool:
    return bool(_suffixes_of(host).is_public(host))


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
