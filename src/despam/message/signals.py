"""Whether a mail's sender, signature, links and attachments agree with one another.

Wording changes with the years and the mailbox; these do not. Nothing here asks the network, so a
signature is taken at its word. That costs little: most spam is validly signed anyway.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from despam.message import domains
from despam.message.brands import is_brand, is_posing, words_of_name
from despam.message.domains import are_related, owner_of
from despam.message.record import Message

# Each signal, as an explanation words it.
SIGNED_BY_SENDER = "signed by the sender's domain"
SIGNED_BY_SERVICE = "signed by another domain"
NAME_MATCHES_DOMAIN = "the sender's name matches its domain"
TEXT_NAMES_DOMAIN = "the text names the sender's domain"
IS_REPLY = "a reply in a conversation"
FROM_LIST = "passed on by a discussion list"
LINKS_TO_SENDER = "links lead to the sender's domain"
LINKS_ELSEWHERE = "no link leads to the sender's domain"
FREE_MAIL_SENDER = "sent from a free mailbox"
THROWAWAY_SENDER = "the sender's domain looks disposable"
POSES_AS_BRAND = "a brand's name on a stranger's domain"
NAME_SHOWS_OTHER_ADDRESS = "the sender's name shows another address"
DISGUISED_LETTERS = "disguised letters in the sender's name or the subject"
REPLY_ELSEWHERE = "replies go to another domain"
REPLY_TO_FREE_MAIL = "replies go to someone else's free mailbox"
LINK_SHOWS_OTHER_HOST = "a link shows one host and leads to another"
LINK_POSES_AS_BRAND = "a link shows a brand's host and leads to a stranger's"
LINK_TO_NUMBER = "a link leads to a numeric address"
LINK_TO_THROWAWAY = "a link leads to free hosting or a disposable domain"
LINK_SHORTENED = "a link is shortened"
FAILS_DMARC = "your server found the sender's address forged"
HIDDEN_TEXT = "much of the text is hidden"
RISKY_ATTACHMENT = "an attachment is a program or a web page"
ARCHIVE_ATTACHMENT = "an attachment is an archive"

_LONGEST_PREVIEW = 400  # Letters. Wanted mail hides a line or two, for the inbox to show.
_RISKY = re.compile(r"\.(?:exe|scr|pif|bat|cmd|js|vbs|jar|lnk|hta|iso|img|s?html?|docm|xlsm)$")
_ARCHIVE = re.compile(r"\.(?:zip|rar|7z|ace|arj|cab|z|lzh)$")
_AROUND_WORD = " \n\xa0,!:©®™'’"
_ADDRESS_IN_NAME = re.compile(r"\w@([\w-]+\.[\w.-]+)")
_DISGUISED = re.compile(
    "[A-Za-z][аеорсухіοαАВЕКМНОРСТХ\u200b-\u200d\u2060\ufeff]+[A-Za-z]|[\U0001d400-\U0001d7cb]{3}"
)


def find_signals(mail: Message) -> tuple[str, ...]:
    owner, signals = _of_sender(
        mail.sender_name, mail.sender, mail.reply_to, mail.signers, mail.is_from_list
    )
    if mail.signers and owner and NAME_MATCHES_DOMAIN not in signals and _names(mail, owner):
        signals += (TEXT_NAMES_DOMAIN,)
    if mail.is_reply:
        signals += (IS_REPLY,)
    if mail.is_from_list:
        signals += (FROM_LIST,)
    if mail.links:
        signals += _of_links(mail.links, owner)
    if mail.hidden_length > max(_LONGEST_PREVIEW, len(mail.text)):
        signals += (HIDDEN_TEXT,)
    heading = f"{mail.sender_name} {mail.subject}"
    if not heading.isascii() and _DISGUISED.search(heading):
        signals += (DISGUISED_LETTERS,)
    if mail.attachments:
        names = [attachment.lower() for attachment in mail.attachments]
        if any(map(_RISKY.search, names)):
            signals += (RISKY_ATTACHMENT,)
        if any(map(_ARCHIVE.search, names)):
            signals += (ARCHIVE_ATTACHMENT,)
    return signals


@lru_cache(4096)
def _of_sender(
    name: str, address: str, reply_to: str, signers: tuple[str, ...], is_from_list: bool
) -> tuple[str, tuple[str, ...]]:
    """The owner of the sender's domain, if it speaks for the sender, and the signals."""
    if not address:
        return "", ()
    host = address.rpartition("@")[2]
    owner = owner_of(host)
    words = words_of_name(name)
    # A list takes the replies, signs the mail itself and adds its own links.
    signals = [] if is_from_list else list(_of_reply(reply_to, address, owner))
    shown = "@" in name and _ADDRESS_IN_NAME.search(name.lower())
    if is_posing(words, owner):
        signals.append(POSES_AS_BRAND)
    elif shown and "via" not in words and not are_related(owner_of(shown[1]), owner):
        signals.append(NAME_SHOWS_OTHER_ADDRESS)
    if domains.is_free_mail(host):
        return "", (*signals, FREE_MAIL_SENDER)
    if domains.is_throwaway(host):
        return "", (*signals, THROWAWAY_SENDER)
    if is_from_list or POSES_AS_BRAND in signals:
        return "", tuple(signals)
    if _names_owner(words, owner.replace("-", "")):
        signals.append(NAME_MATCHES_DOMAIN)
    if signers:
        is_own = any(are_related(owner_of(signer), owner) for signer in signers)
        signals.append(SIGNED_BY_SENDER if is_own else SIGNED_BY_SERVICE)
    return owner, tuple(signals)


def _names_owner(words: list[str], owner: str) -> bool:
    initials = "".join([word[0] for word in words])
    return (
        owner in (*words, initials)
        or are_related("".join(words), owner)
        or any(len(word) > 3 and owner.startswith(word) for word in words[:2])
    )


def _names(mail: Message, owner: str) -> bool:
    """As a shop's footer does. A web address does not count, since any link spells it out."""
    before, found, after = mail.content.lower().replace(f"{owner}.", "").partition(owner)
    return len(owner) > 3 and bool(found) and not (before[-1:] + after[:1]).strip(_AROUND_WORD)


def _of_reply(reply_to: str, address: str, owner: str) -> Iterator[str]:
    if reply_to and reply_to != address:
        host = reply_to.rpartition("@")[2]
        if domains.is_free_mail(host):
            yield REPLY_TO_FREE_MAIL
        elif not are_related(owner_of(host), owner):
            yield REPLY_ELSEWHERE


def _of_links(links: tuple[tuple[str, str], ...], owner: str) -> tuple[str, ...]:
    signals: set[str] = set()
    for host, shown_host in links:
        signals.update(_of_link(host, shown_host, owner))
    if owner and LINKS_TO_SENDER not in signals:
        signals.add(LINKS_ELSEWHERE)
    return tuple(sorted(signals))


@lru_cache(4096)
def _of_link(host: str, shown_host: str, owner: str) -> tuple[str, ...]:
    if owner and are_related(owner_of(host), owner):
        return (LINKS_TO_SENDER,)
    signals = []
    shown = shown_host and owner_of(shown_host)
    # Senders show their own host over a mail service's click counter.
    if shown and not are_related(shown, owner_of(host)) and not are_related(shown, owner):
        signals.append(LINK_POSES_AS_BRAND if is_brand(shown) else LINK_SHOWS_OTHER_HOST)
    if domains.is_numeric(host):
        signals.append(LINK_TO_NUMBER)
    elif domains.is_throwaway(host):
        signals.append(LINK_TO_THROWAWAY)
    elif domains.is_shortener(host):
        signals.append(LINK_SHORTENED)
    return tuple(signals)
