"""Slow and broken clients, and a filter that fails."""

import zlib
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from tests.servers.harness import (
    AS_MAIL,
    EVERY_ENTRANCE,
    FORGED,
    Server,
    eventually,
    mail,
    note,
    read_all,
    spamd_request,
)

POISON = mail("Private matter", "POISON and a secret", header=FORGED)
ENTRANCES = ["http", "spamd", "milter"]


@pytest.fixture(scope="module")
def strained(tmp_path_factory):
    program = [Path(__file__).with_name("strained.py")]
    arguments = [*EVERY_ENTRANCE, "--allow-network", "127.0.0.1", "--reject-above", 0.5]
    with Server(tmp_path_factory.mktemp("strained"), *arguments, program=program) as running:
        yield running


def is_served(server):
    answer = server.http().post("/v1/check", content=note(), headers=AS_MAIL)
    return (
        answer.status_code == 200
        and b"EX_OK" in server.spamd(spamd_request("CHECK", note()))
        and any(b"X-Spam-Flag" in reply for reply in server.milter(note()))
    )


def was_dropped(server, entrance, reason):
    return f'entrance="{entrance}",reason="{reason}"' in server.http().get("/metrics").text


def test_a_failure_loses_no_mail_and_logs_no_text(strained):
    changes = [reply[:1] for reply in strained.milter(POISON) if reply != b"c"]
    assert changes == [b"m"] * 4  # The forged fields go; nothing is added or rejected.
    assert strained.spamd(spamd_request("PROCESS", POISON)).startswith(b"SPAMD/1.0 75 ")
    for path in ["/v1/check", "/v1/explain", "/v1/learn?label=ham"]:
        answer = strained.http().post(path, content=POISON, headers=AS_MAIL)
        assert (answer.status_code, "secret" in answer.text) == (500, False)
    assert strained.log.count("failed: ValueError") == 5
    assert "secret" not in strained.log
    assert strained.spamc(stdin=POISON).stdout == POISON


def test_a_message_that_breaks_the_filter_fails_alone(strained):
    connections = [strained.connect("spamd") for _ in range(3)]
    [worker] = strained.workers
    worker.suspend()  # So that they arrive together.
    for connection, content in zip(connections, [note(), POISON, note()], strict=True):
        connection.sendall(spamd_request("CHECK", content))
    worker.resume()
    assert [read_all(each).split()[1] for each in connections] == [b"0", b"75", b"0"]


def test_silent_clients_are_cut_off(strained):
    beginnings = [b"POST /v1/check HTTP/1.1\r\nHo", b"CHECK SPAMC/1.5\r\n", b"\0\0"]
    connections = [strained.connect(entrance) for entrance in ENTRANCES]
    for connection, beginning in zip(connections, beginnings, strict=True):
        connection.sendall(beginning)
    assert [read_all(connection) for connection in connections] == [b""] * 3


def test_a_crowd_of_idle_clients_keeps_nobody_out(strained):
    with ExitStack() as crowd:
        for entrance in ENTRANCES * 30:
            crowd.enter_context(strained.connect(entrance))
        assert is_served(strained)
    assert all(was_dropped(strained, entrance, "too_many") for entrance in ENTRANCES)


def test_unfinished_requests_cannot_fill_the_memory(strained):
    with ExitStack() as crowd:
        for _ in range(4):
            connection = crowd.enter_context(strained.connect("spamd"))
            connection.sendall(spamd_request("CHECK", b"x" * 900_000)[:-1])
        eventually(lambda: was_dropped(strained, "spamd", "too_much"))


def test_a_large_body_is_refused_however_it_comes(strained):
    large = b"x" * (2 << 20)
    for content in [large, iter([large])]:
        answer = strained.http().post("/v1/check", content=content, headers=AS_MAIL)
        assert answer.status_code == 413
    for request in [
        spamd_request("CHECK", large),
        spamd_request("CHECK", zlib.compress(large), "Compress: zlib"),
        b"CHECK SPAMC/1.5\r\n\r\n" + large,
    ]:
        assert strained.spamd(request).startswith(b"SPAMD/1.0 65 ")
    assert strained.spamc("-s", "9000000", stdin=large).stdout == large


def test_an_endless_http_head_is_cut_off(strained):
    with strained.connect("http") as connection, suppress(ConnectionError):
        connection.sendall(b"GET / HTTP/1.1\r\nX: " + b"x" * 900_000 + b"\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 400"


def test_nonsense_harms_nobody_else(strained):
    for entrance in ENTRANCES:
        with strained.connect(entrance) as connection, suppress(ConnectionError):
            connection.sendall(b"\xff\xfe what is this\r\n\r\n")
            connection.recv(100)
    assert is_served(strained)


@pytest.mark.parametrize("entrance", ["spamd", "milter"])
def test_other_networks_are_refused(strained, entrance):
    assert read_all(strained.connect(entrance, source="127.0.0.2")) == b""
    assert was_dropped(strained, entrance, "not_allowed")


def test_tell_is_off_by_default(strained):
    request = spamd_request("TELL", note(), "Message-class: ham", "Set: local")
    assert b"69 EX_UNAVAILABLE: TELL is off" in strained.spamd(request)
    assert not strained.store.exists()
