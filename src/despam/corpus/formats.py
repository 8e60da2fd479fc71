"""Tells a file's format from its name and its first bytes."""

import re

from despam.corpus.mbox import ENVELOPE, SEPARATOR
from despam.corpus.reading import Place

HEAD = 1 << 16  # Bytes that are looked at. Most mails are shorter, and take one read.
COMPRESSED = ("gzip", "bzip2", "xz")
ARCHIVES = ("zip", "tar")

_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b\x08)|(?P<bzip2>BZh\d1AY&SY)|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<zip>PK\x03\x04|PK\x05\x06)|(?P<parquet>PAR1\x15)|(?P<tar>(?s:.{257})ustar[\0 ][0 ])"
)
_BY_SUFFIX = {
    **dict.fromkeys(("xlsx", "xlsm", "xlsb", "xls", "ods"), "sheet"),
    **dict.fromkeys(("jsonl", "ndjson", "json"), "jsonl"),
    **dict.fromkeys(("mbox", "mbx"), "mbox"),
    "eml": "mail",
    "csv": "csv",
    "tsv": "tsv",
    "tab": "tsv",
    "parquet": "parquet",
    **dict.fromkeys(("md", "rst", "xml", "html", "htm", "py", "ipynb", "sh", "msf"), "other"),
    **dict.fromkeys(("pdf", "docx", "pptx", "odt", "rtf", "msg", "pst", "npz"), "other"),
}
# "Note: call me" is no header, so one of the fields must be a mail's.
_MAIL = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?P<envelope>" + ENVELOPE + rb")?"
    rb"(?:(?:[!-9;-~]++:|[ \t]|>?From ).*+\n)*?"
    rb"(?i:return-path|received|delivered-to|from|subject|message-id|mime-version|content-type):"
)
_MBOX = re.compile(rb"(?:\xef\xbb\xbf)?\s*+" + ENVELOPE)


def suffix_of(name: str) -> str:
    _, dot, suffix = name.rpartition(".")
    return suffix.lower() if dot else ""


def format_of(name: str, head: bytes, place: Place, given: str | None) -> str | None:
    """One of FORMATS, a container, "sheet", "parquet" or "other"; None where the text must tell."""
    if place.holds_mail:
        return "gzip" if head.startswith(b"\x1f\x8b") else "mail"  # Dovecot can compress them.
    by_suffix = _BY_SUFFIX.get(suffix_of(name))
    magic = _MAGIC.match(head)
    if magic and by_suffix != "other":
        is_workbook = magic.lastgroup == "zip" and (by_suffix == "sheet" or _is_workbook(head))
        return "sheet" if is_workbook else magic.lastgroup
    if given or by_suffix not in (None, "other"):
        return given or by_suffix
    mail = _MAIL.match(head)
    if mail["envelope"] if mail else _MBOX.match(head):
        # Thunderbird's Junk is a mailbox even while it holds one mail.
        return "mbox" if name.isalpha() or len(head) == HEAD or SEPARATOR.search(head) else "mail"
    return "mail" if mail else by_suffix


def _is_workbook(head: bytes) -> bool:
    return head.startswith((b"[Content_Types]", b"_rels/", b"docProps/", b"xl/", b"mimetype"), 30)
