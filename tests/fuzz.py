"""Fuzzes the parsers written here: python -m tests.fuzz TARGET [libFuzzer options] [FOLDER]"""

import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["despam"]):
    from despam import DespamError, SpamFilter, read_corpus
    from despam.corpus import archives, tables, texts  # noqa: F401  Else imported too late.
    from despam.headers import with_verdict, without_verdict
    from despam.servers.milter import protocol as milter_protocol
    from despam.servers.spamd import protocol as spamd_protocol

FILTER = SpamFilter(":memory:", trusted_servers=["mx.example.org"])
SCRATCH = TemporaryDirectory()


def mail(data):
    tagged = with_verdict(data, FILTER.check(data), FILTER.thresholds)
    assert tagged.count(b"X-Spam-Score") > without_verdict(data).count(b"X-Spam-Score")


def corpus(data):
    path = Path(SCRATCH.name, "spam" + ("", ".csv", ".txt", ".jsonl", ".mbox")[len(data) % 5])
    path.write_bytes(data)
    with suppress(DespamError):
        list(read_corpus(path))


def spamd(data):
    parser = spamd_protocol.Parser()
    with suppress(spamd_protocol.RefusalError):
        (parser.feed(data) or parser.end()).mail()


def milter(data):
    with suppress(milter_protocol.ProtocolError):
        milter_protocol.Parser().feed(data)


if __name__ == "__main__":
    targets = {target.__name__: target for target in (mail, corpus, spamd, milter)}
    atheris.Setup(sys.argv[1:], targets[sys.argv[1]])
    atheris.Fuzz()
