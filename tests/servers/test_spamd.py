"""spamd, through spamc and aiospamc."""

import asyncio
import re

import aiospamc
import pytest

from tests.servers.harness import FORGED, mail, note, offer, spamd_request


def test_check_exits_1_for_spam_only(server):
    for content, is_spam in [(offer(), True), (note(), False)]:
        done = server.spamc("-c", "-x", stdin=content)
        score, threshold = map(float, done.stdout.split(b"/"))
        assert (done.returncode, score >= 5, threshold) == (is_spam, is_spam, 5)


@pytest.mark.parametrize("verb", [[], ["--headers"]])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_only_the_verdict_fields_change(server, verb, newline):
    clean = offer().replace(b"\n", newline)
    forged = FORGED.encode().replace(b"\n", newline) + clean
    flag, status, score, rest = server.spamc("-x", *verb, stdin=forged).stdout.split(newline, 3)
    assert (flag, status[:18], rest) == (b"X-Spam-Flag: YES", b"X-Spam-Status: Yes", clean)
    assert float(score.split()[1]) >= 5


def test_a_mail_of_30_megabytes_is_passed_on_whole(server):
    content = offer() + (b"x" * 99 + b"\n") * 300_000
    tagged = server.spamc("-x", "-s", "40000000", stdin=content).stdout
    assert tagged.startswith(b"X-Spam-Flag") and tagged.endswith(content)


def test_symbols_reports_ping_and_skip(server):
    assert server.spamc("-y", stdin=offer()).stdout == b"DESPAM_SPAM"
    assert b"despam: ham" in server.spamc("-R", stdin=note()).stdout
    assert b"despam: spam" in server.spamc("-r", stdin=offer()).stdout
    assert server.spamc("-r", "-x", stdin=note()).stdout == b""
    assert server.spamc("-K").returncode == 0
    assert server.spamd(b"SKIP SPAMC/1.5\r\n\r\n") == b""


def test_exims_version_gets_no_content_length(server):
    reply = server.spamd(spamd_request("REPORT", offer(), version="1.2"))
    assert re.match(rb"SPAMD/1.1 0 EX_OK\r\nSpam: True ; [\d.]+ / 5.0\r\n\r\ndespam", reply)


def test_tell_teaches_one_user_and_can_be_undone(server):
    content = note()

    def run(user, *options):
        return server.spamc("-x", "-u", user, *options, stdin=content)

    before = run("carol", "-c").stdout
    assert b"successfully" in run("Carol", "-L", "spam").stdout
    assert b"already" in run("carol", "-L", "spam").stdout
    assert [run(user, "-c").returncode for user in ["CAROL", "dave"]] == [1, 0]
    assert b"successfully" in run("carol", "-L", "forget").stdout
    assert b"already" in run("carol", "-L", "forget").stdout
    assert run("carol", "-c").stdout == before


def test_an_unusable_user_gets_a_verdict_but_teaches_nobody(server):
    user = "User: " + "x" * 400
    assert b"Spam: True" in server.spamd(spamd_request("CHECK", offer(), user))
    request = spamd_request("TELL", offer(), user, "Message-class: ham", "Set: local")
    assert server.spamd(request).startswith(b"SPAMD/1.0 67 ")


@pytest.mark.parametrize("headers", [[], ["Message-class: ham", "Remove: local"]])
def test_an_unclear_lesson_is_refused(server, headers):
    request = spamd_request("TELL", offer(), "Set: local", *headers)
    assert server.spamd(request).startswith(b"SPAMD/1.0 76 ")


def test_aiospamc(server):
    """It also tests compression, which Debian's spamc is built without."""
    at = {"host": "127.0.0.1", "port": server.port("spamd")}

    async def use():
        assert (await aiospamc.ping(**at)).message == "PONG"
        for verb in ["check", "symbols", "report", "report_if_spam", "headers", "process"]:
            response = await getattr(aiospamc, verb)(offer(), compress=True, **at)
            assert response.headers.spam.value
        assert response.body.startswith(b"X-Spam-Flag: YES")
        told = await aiospamc.tell(mail("Hi", "Lunch?"), "ham", None, "local", user="erin", **at)
        assert told.headers.did_set.local

    asyncio.run(use())
