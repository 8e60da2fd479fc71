"""The public corpora, by source. docs/starter.md credits them."""

import argparse
import json
import re
import zipfile
import zlib
from pathlib import Path
from xml.etree import ElementTree

from despam import read_corpus
from despam.message import parse

Labelled = list[tuple[str | bytes, bool]]  # Each message, and whether it is spam.

STREAMS = ("spamassassin-2003", "enron1", "enron2", "enron5")
MAILS = (*STREAMS, "lists-2019-26", "scams-2023-25")
TEXTS = {
    "uci-sms": ("SMSSpamCollection", {}),
    "youtube": ("*.csv", {}),
    "india-chat-sms": ("*.csv", {}),
    "zh-sms": ("train.txt", {}),
    "ko-messages": ("*.zip", {}),
    "id-sms": ("*.csv", {"spam_labels": ["2"]}),
    "th-sms": ("*.txt", {}),
    "bn-sms": ("*.csv", {"spam_labels": ["promo"]}),
    "ru-telegram": ("*.txt", {}),
}


def parser(description: str | None) -> argparse.ArgumentParser:
    """Arguments that begin with where the corpora are."""
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--data", type=Path, default=Path("../shared/data"))
    return arguments


def mails(data: Path, name: str) -> Labelled:
    """In order of arrival, where the corpus has an index."""
    return _labelled(read_corpus(data / "mail" / f"{name}.tar.xz"))


def texts(data: Path, name: str) -> Labelled:
    pattern, options = TEXTS[name]
    return _labelled(read_corpus(*sorted((data / "text" / name).glob(pattern)), **options))


def personal_sms(data: Path, language: str) -> Labelled:
    [path] = (data / "text" / "nus-sms").glob(f"*_{language}_*.zip")
    with zipfile.ZipFile(path) as archive:
        corpus = ElementTree.fromstring(archive.read(archive.namelist()[0]))
    return [(text.text, False) for text in corpus.iter("text") if text.text]


def today(data: Path) -> dict[str, list[dict[str, str]]]:
    """Wanted messages of today's kinds, as records with their kind and language."""
    return {
        path.stem: list(map(json.loads, path.read_bytes().splitlines()))
        for path in sorted((data / "today").glob("*.jsonl"))
    }


def as_message(record: dict[str, str]) -> str | bytes:
    if record.get("kind") == "text" or "subject" not in record:
        return record["text"]
    subtype, body = ("html", record["html"]) if "html" in record else ("plain", record["text"])
    subject = " ".join(record["subject"].split())
    return f"Subject: {subject}\nContent-Type: text/{subtype}; charset=utf-8\n\n{body}".encode()


def wording(message: str | bytes) -> str:
    """What duplicates have in common: the words, whatever their case, spacing and numbers."""
    return re.sub(r"\d+", "0", " ".join(parse(message).content.lower().split()))


def distinct(examples: Labelled) -> Labelled:
    return list({wording(example[0]): example for example in reversed(examples)}.values())[::-1]


def is_for_tuning(message: str | bytes) -> bool:
    """Settings are chosen on this half of each corpus, which leaves the other half a test."""
    return zlib.crc32(message if isinstance(message, bytes) else wording(message).encode()) % 2 == 0


def _labelled(corpus) -> Labelled:
    return [(example.message, example.label == "spam") for example in corpus]
