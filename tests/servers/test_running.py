"""Starting, stopping and workers."""

import json
import re
import signal
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import psutil
import pytest
from fastapi import HTTPException, Request

from despam import SpamFilter
from despam.servers.addresses import Address
from despam.servers.http.access import Access
from tests.servers.harness import (
    AS_MAIL,
    EVERY_ENTRANCE,
    ROOT,
    TOKEN,
    Server,
    eventually,
    is_listening,
    mail,
    milter_conversation,
    milter_replies,
    needs,
    note,
    offer,
    read_all,
    shipped,
    spamd_request,
)

MAILS = sorted((ROOT / "tests" / "mail").glob("*/*.eml"))


def status_field(tagged):
    return re.search(rb"X-Spam-Status(?:: |\0)([^\r\n\0]+)", tagged)[1]


def test_every_entrance_gives_the_same_verdict(server, despam):
    options = ["--store", server.store, "--no-starter"]
    client, scores = server.http(), set()
    with SpamFilter(server.store, starter=False) as spam_filter:
        for content in [offer(), note(), *(path.read_bytes() for path in MAILS)]:
            verdict = spam_filter.check(content).as_dict()
            scores.add(verdict["score"])
            checked = json.loads(despam("check", "-", "--json", *options, stdin=content).stdout)
            assert checked["score"] == pytest.approx(verdict["score"])
            posted = client.post("/v1/check", content=content, headers=AS_MAIL).json()
            assert posted == pytest.approx(verdict)
            filtered = despam("filter", *options, stdin=content).stdout_bytes
            assert f"={verdict['label']} probability={verdict['probability']:.3f}" in str(filtered)
            assert server.spamd(spamd_request("PROCESS", content)).endswith(b"\r\n\r\n" + filtered)
            replies = server.milter(content.replace(b"\r\n", b"\n"))
            assert status_field(b"".join(replies)) == status_field(filtered)
    assert len(scores) > len(MAILS) / 2


def test_a_lesson_from_the_command_line_reaches_every_worker(server, despam):
    text = "Cheap watches, today only"
    despam("learn", "--store", server.store, "--user", "hana", "--spam-text", text)
    for other in server.workers:
        other.suspend()
        try:
            verdict = server.http().post("/v1/check?user=hana", json={"text": text}).json()
        finally:
            other.resume()
        assert verdict["label"] == "spam"


def test_no_request_fails_and_no_lesson_is_lost_among_200_clients(server):
    def check_and_learn(number):
        content, user = mail(f"Order {number}", f"Parcel number {number}"), "User: crowd"
        lesson = spamd_request("TELL", content, user, "Message-class: ham", "Set: local")
        checked = server.spamd(spamd_request("CHECK", content, user))
        return b"Spam: False" in checked and b"DidSet: local" in server.spamd(lesson)

    with ThreadPoolExecutor(200) as clients:
        assert all(clients.map(check_and_learn, range(200)))
    assert server.http().get("/v1/status?user=crowd").json()["ham"] == 200


def test_sigterm_finishes_what_has_begun(tmp_path):
    content = note()
    post = b"POST /v1/learn?label=ham HTTP/1.1\r\nContent-Type: message/rfc822\r\n"
    post += f"Authorization: Bearer {TOKEN}\r\nContent-Length: {len(content)}\r\n\r\n".encode()
    requests = {
        "http": post + content,
        "spamd": spamd_request("CHECK", content),
        "milter": milter_conversation(content),
    }
    with Server(tmp_path, *EVERY_ENTRANCE) as server:
        connections = {entrance: server.connect(entrance) for entrance in requests}
        for entrance, request in requests.items():
            connections[entrance].sendall(request[:-50])
        resting = server.http()
        resting.get("/health")
        server.process.terminate()
        eventually(lambda: not is_listening(server.port("spamd")))
        for entrance, request in requests.items():
            connections[entrance].sendall(request[-50:])
        assert b'"ham":1' in read_all(connections["http"])
        assert b"Spam: False" in read_all(connections["spamd"])
        assert status_field(b"".join(milter_replies(connections["milter"]))).startswith(b"No")
        assert server.process.wait(20) == 0


def test_workers_are_replaced_and_end_with_their_supervisor(tmp_path):
    path = tmp_path / "s.sock"
    with socket.socket(socket.AF_UNIX) as abandoned:
        abandoned.bind(str(path))
    with Server(tmp_path, DESPAM_SPAMD=str(path)) as server:
        assert stat.S_IMODE(path.stat().st_mode) == 0o660
        for ending in [signal.SIGKILL, signal.SIGTERM]:
            [worker] = server.workers
            worker.send_signal(ending)
            worker.wait(30)
            connection = socket.socket(socket.AF_UNIX)
            connection.settimeout(30)
            connection.connect(str(path))
            connection.sendall(b"PING SPAMC/1.5\r\n\r\n")
            assert b"PONG" in read_all(connection)
        [worker] = server.workers
        server.process.kill()
        eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


def test_a_model_file_is_served_over_a_unix_socket_and_cannot_learn(tmp_path, despam):
    model, path = tmp_path / "bayes.model", tmp_path / "h.sock"
    corpus = ["--spam", ROOT / "tests/mail/spam", "--ham", ROOT / "tests/mail/wanted"]
    despam("train", *corpus, "--model", "bayes", "-o", model)
    with Server(tmp_path, "--http", path, "--model", model) as server:
        client = httpx.Client(
            transport=httpx.HTTPTransport(uds=str(path)),
            base_url="http://localhost",
            headers={"Authorization": f"Bearer {TOKEN}"} | AS_MAIL,
        )
        expected = SpamFilter(model=model).check(offer()).as_dict()
        assert client.post("/v1/check", content=offer()).json() == pytest.approx(expected)
        refused = client.post("/v1/learn?label=ham", content=offer())
        assert (refused.status_code, "despam train" in refused.text) == (409, True)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(20) == 0
    assert not path.exists()


def test_off_loopback_even_checking_needs_a_token():
    settings = SimpleNamespace(addresses={"http": Address("192.0.2.1", 80)}, tokens={TOKEN: None})
    scope = {"type": "http", "query_string": b"", "headers": [(b"host", b"localhost")]}
    with pytest.raises(HTTPException, match="401"):
        Access(settings).user(Request(scope), needs_token=False)


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("--http 0.0.0.0:0", "DESPAM_TOKEN"),
        ("--spamd 0.0.0.0:0", "--allow-network"),
        ("--milter [::]:0", "--allow-network"),
        ("--http localhost", "HOST:PORT"),
        ("--http localhost:70000", "HOST:PORT"),
        ("--allow-network everyone", "192.0.2.0/24"),
        ("--spamd 0.0.0.0:0 --allow-network ,", "--allow-network"),
        ("--spamd 127.0.0.1:0 --reject-above 0.999", "--milter"),
        ("--token short", "openssl rand"),
        ("--workers 2 --store :memory:", "--store"),
    ],
)
def test_unsafe_or_unclear_settings_are_refused(despam, arguments, remedy):
    assert remedy in despam("serve", *arguments.split(), code=2).stderr


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("inet:localhost:8726", "localhost:8726"),
        ("inet:8726", "127.0.0.1:8726"),
        ("unix:/run/despam/milter", "/run/despam/milter"),
        ("http://[::1]:8725/", "[::1]:8725"),
    ],
)
def test_an_address_can_be_copied_from_a_clients_settings(written, meant):
    assert str(Address.parse(written)) == meant


def test_a_socket_in_a_missing_folder_is_refused_with_the_remedy(tmp_path, despam):
    assert "make its folder" in despam("serve", "--spamd", tmp_path / "no/a.sock", code=2).stderr


def test_it_says_which_store_it_serves(tmp_path):
    networks = "192.0.2.0/24, 127.0.0.1"
    with Server(tmp_path, *EVERY_ENTRANCE, DESPAM_ALLOW_NETWORK=networks) as server:
        assert f"Store: {server.store} (not made yet)" in server.log
        assert b"Spam: True" in server.teach().spamd(spamd_request("CHECK", offer()))
    with Server(tmp_path, *EVERY_ENTRANCE) as server:
        assert f"Store: {server.store} (1 spam and 1 ham of the site)" in server.log


def test_what_is_at_a_sockets_path_is_never_replaced(tmp_path, despam):
    file, busy = tmp_path / "notes", tmp_path / "b.sock"
    file.write_text("kept")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(busy))
        listener.listen()
        for path in [file, busy]:
            assert "stop what is there" in despam("serve", "--spamd", path, code=2).stderr
    assert (file.read_text(), busy.is_socket()) == ("kept", True)


def test_a_faulty_store_ends_it_with_one_line(tmp_path):
    (tmp_path / "despam.db").write_text("This is not a database, but it is long enough. " * 9)
    server = Server(tmp_path, "--spamd", "127.0.0.1:0")
    assert server.process.wait(60) == 2
    assert re.fullmatch(r"error: .*--store\n", server.log)


def test_systemd_accepts_the_unit(tmp_path):
    needs("systemd-analyze")
    unit = tmp_path / "despam.service"
    unit.write_text(shipped(unit.name, {"/opt/despam/bin/despam": f"{sys.executable} -m despam"}))
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (done.returncode, "despam" in done.stderr) == (0, False), done.stderr
