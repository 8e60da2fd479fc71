"""The parsers, without sockets."""

import struct
import zlib
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from despam.servers.milter import protocol as milter
from despam.servers.milter.protocol import frame
from despam.servers.spamd import protocol as spamd
from tests.servers.harness import FORGED, milter_conversation, note, spamd_request

NOTE = note(FORGED)
SPAMD_REQUESTS = [
    spamd_request("PROCESS", NOTE, "User: ada") + b"left over",
    spamd_request("CHECK", zlib.compress(NOTE), "Compress: zlib"),
    spamd_request("CHECK", b""),
    b"REPORT SPAMC/1.2\n\n" + NOTE,
    b"PING SPAMC/1.5\r\n\r\n",
]
POSTFIX_OFFER = frame(b"O", struct.pack("!III", 6, 0x1FF, 0x1FFFFF))


@st.composite
def damaged_pieces(draw, wholes):
    """A conversation, often with some bytes replaced, cut in pieces."""
    data = draw(st.sampled_from(wholes))
    at, damage = draw(st.integers(0, len(data))), draw(st.just(b"") | st.binary(max_size=4))
    data = data[:at] + damage + data[at + len(damage) :]
    cuts = draw(st.sets(st.integers(0, len(data))) | st.just(range(len(data))))
    return [data[start:end] for start, end in pairwise(sorted({0, *cuts, len(data)}))]


def spamd_outcome(pieces):
    parser = spamd.Parser()
    try:
        request = next(filter(None, map(parser.feed, pieces)), None) or parser.end()
        return request, request.mail()
    except spamd.RefusalError as refusal:
        return refusal.reply


def milter_outcome(pieces):
    parser = milter.Parser()
    try:
        return [event for piece in pieces for event in parser.feed(piece)]
    except milter.ProtocolError as error:
        return str(error)


@given(damaged_pieces(SPAMD_REQUESTS))
def test_spamd_reads_the_same_wherever_the_bytes_are_split(pieces):
    assert spamd_outcome(pieces) == spamd_outcome([b"".join(pieces)])


@given(damaged_pieces([milter_conversation(NOTE) * 2]))
def test_milter_reads_the_same_wherever_the_bytes_are_split(pieces):
    assert milter_outcome(pieces) == milter_outcome([b"".join(pieces)])


def test_spamd_finds_the_mail():
    assert [spamd_outcome([each])[1] for each in SPAMD_REQUESTS] == [NOTE, NOTE, b"", NOTE, b""]


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        (b"GET / HTTP/1.1\r\n\r\n", 76),
        (b"CHECK SPAMC/1.5\r\nno colon\r\n\r\n", 76),
        (b"CHECK SPAMC/1.5\r\nContent-length: -1\r\n\r\n", 76),
        (b"CHECK SPAMC/1.5\r\nContent-length: 9\r\n\r\nshort", 76),
        (b"CHECK SPAMC/1.5\r\nX: " + b"x" * 70_000 + b"\r\n\r\n", 76),
        (spamd_request("CHECK", b"x", "Compress: gzip"), 76),
        (spamd_request("CHECK", b"plain", "Compress: zlib"), 65),
        (spamd_request("CHECK", zlib.compress(NOTE)[:-9], "Compress: zlib"), 65),
    ],
    ids=range(8),
)
def test_spamd_refuses_a_faulty_request(sent, code):
    assert spamd_outcome([sent]).startswith(b"SPAMD/1.0 %d " % code)


def test_milter_keeps_nothing_of_an_aborted_mail():
    aborted = [frame(b"M", b"<>\0"), frame(b"L", b"X-Spam-Flag\0 YES\0"), frame(b"A")]
    whole = [frame(b"M", b"<>\0"), frame(b"L", b"Subject\0 a\n b\0"), frame(b"E", b"text")]
    *_, found = milter_outcome([POSTFIX_OFFER, *aborted, *whole])
    assert (found.content, found.forged) == (b"Subject: a\r\n b\r\n\r\ntext", {})


def test_milter_accepts_only_the_authenticated_mail_unread():
    macro, start = frame(b"D", b"M{auth_authen}\0ada\0"), frame(b"M", b"<>\0")
    assert milter_outcome([POSTFIX_OFFER, macro, start, start])[1:] == [frame(b"a"), frame(b"c")]


def test_milter_asks_for_data_so_that_its_reply_acknowledges_the_macros():
    agreement, reply = milter_outcome([POSTFIX_OFFER, frame(b"T")])
    assert (int.from_bytes(agreement[-4:]) & 0x200, reply) == (0, frame(b"c"))


def test_milter_keeps_a_bounded_part_of_a_huge_mail():
    *_, found = milter_outcome([POSTFIX_OFFER, *[frame(b"B", b"x" * 65535)] * 200, frame(b"E")])
    assert 2_000_000 < len(found.content) < 3_000_000
