"""Decodes a mail's bytes as a mail client would, since spam often names the wrong charset."""

import binascii
import re
from contextlib import suppress
from functools import lru_cache

import webencodings

_ASCII = bytes(range(128))
_WIDER = {"gbk": "gb18030", "utf-16le": "utf-16"}
_UNDECLARED = (
    *("cp1252", "cp1251", "koi8-r", "cp1253", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5", "cp949", "cp932", "euc-jp", "utf-8"),
)
_BASE64_LINES = re.compile(rb"(?:[ \t]*[A-Za-z0-9+/=]*[ \t]*(?:\n|\Z))*+")
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/]+")
_ENCODED_WORD = re.compile(r"=\?([^?\s*]{0,40})[^?\s]{0,20}\?([bBqQ])\?([^?]{0,2000})\?=")
_ENCODED_RUN = re.compile(rf"{_ENCODED_WORD.pattern}(?:\s*(?==\?\1\?){_ENCODED_WORD.pattern})*")
_BETWEEN_ENCODED_WORDS = re.compile(r"(?<=\?=)\s+(?==\?)")


def decode_text(data: bytes, charset: str = "") -> str:
    codec = _codec(charset)
    if not codec.startswith(("iso2022", "utf-16")):
        # Text in another charset is almost never valid UTF-8, whatever the label says.
        try:
            return data.decode()
        except UnicodeDecodeError:
            pass
    return data.decode(codec or _likely_codec(data), "replace")


def decode_base64(data: bytes) -> bytes:
    """Decode up to the first line that is not base64, such as a mailing list's footer."""
    with suppress(binascii.Error):
        return binascii.a2b_base64(data.replace(b"\n", b""), strict_mode=True)
    lines = _BASE64_LINES.match(data)
    digits = _NOT_BASE64.sub(b"", lines[0] if lines and lines[0].strip() else data)
    return binascii.a2b_base64(digits + (b"A==" if len(digits) % 4 == 1 else b"=="))


def decode_field(value: str) -> str:
    """Unfold a header field's value and decode its encoded words (RFC 2047)."""
    if "=?" in value:
        value = _ENCODED_RUN.sub(_decode_run, _BETWEEN_ENCODED_WORDS.sub("", value))
    return " ".join(value.split())


def _decode_run(run: re.Match[str]) -> str:
    # Senders cut a character in two at the end of a word, so join the bytes first.
    pieces = [
        decode_base64(data.encode()) if kind in "bB" else binascii.a2b_qp(data.encode(), True)
        for _, kind, data in _ENCODED_WORD.findall(run[0])
    ]
    return decode_text(b"".join(pieces), run[1])


@lru_cache(256)
def _codec(charset: str) -> str:
    encoding = webencodings.lookup(charset)
    if encoding is None or encoding.name in ("replacement", "x-user-defined"):
        return ""
    return _WIDER.get(encoding.name) or str(encoding.codec_info.name)


def _likely_codec(data: bytes) -> str:
    start = len(data) - len(data.lstrip(_ASCII))
    sample = data[start : start + 400]
    # Detection takes longer than a whole check, and a few accents mean a Western language.
    if len(sample.translate(None, _ASCII)) < max(4, len(sample) / 4):
        return "cp1252"
    import chardet

    return chardet.detect(sample, include_encodings=_UNDECLARED)["encoding"] or "cp1252"
