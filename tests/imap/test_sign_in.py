import logging
import os
import pty
import sys
from subprocess import PIPE, Popen
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from despam.errors import DespamError
from despam.imap import sign_in
from despam.imap.account import Account
from despam.imap.client import _expanded, uid_set
from tests.imap.dovecot import PASSWORD
from tests.imap.relay import Relay


@pytest.fixture
def secure(servers, monkeypatch):
    """A mailbox on a server whose certificate is trusted."""
    server = servers("TLS")
    monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
    sign_in._tls.cache_clear()
    return server.new_mailbox()


def urls(mailbox):
    return [mailbox.url, f"imaps://{mailbox.user}@127.0.0.1:{mailbox.server.tls_port}"]


def logins(mailbox):
    return [
        line
        for line in mailbox.server.log().splitlines()
        if f"Login: user=<{mailbox.user}>" in line
    ]


def test_implicit_tls_and_starttls(despam, secure, eventually):
    for url in urls(secure):
        despam("imap", url, "--once")
    eventually(lambda: len(logins(secure)) == 2)
    assert all(", TLS," in line for line in logins(secure))


def test_an_untrusted_or_misnamed_certificate_is_refused(despam, secure, monkeypatch):
    for url in urls(secure):
        misnamed = url.replace("127.0.0.1", "localhost")
        assert "mismatch" in despam("imap", misnamed, code=2).stderr
    monkeypatch.delenv("SSL_CERT_FILE")
    sign_in._tls.cache_clear()
    for url in urls(secure):
        assert "cannot trust the certificate" in despam("imap", url, code=2).stderr
    assert not logins(secure)


def test_no_password_goes_in_the_clear_beyond_loopback(despam, mailbox, monkeypatch):
    monkeypatch.setattr(sign_in, "ip_address", lambda _: SimpleNamespace(is_loopback=False))
    with Relay(mailbox) as relay:
        assert "offers no STARTTLS" in despam("imap", relay.url, code=2).stderr
    assert all(b"CAPABILITY" in line for line in relay.commands)


@pytest.mark.parametrize(("hidden", "verb"), [(b"", b"AUTHENTICATE"), (b" AUTH=PLAIN", b" LOGIN ")])
def test_a_wrong_password_is_one_line_and_one_try(despam, mailbox, monkeypatch, hidden, verb):
    monkeypatch.setenv("DESPAM_IMAP_PASSWORD", "hunter2")
    with Relay(mailbox) as relay:
        relay.hidden = hidden
        (line,) = despam("imap", relay.url, code=2).stderr.splitlines()
    assert "check the user name and the password" in line and "hunter2" not in line
    assert sum(verb in command for command in relay.commands) == 1


def test_a_drop_while_signing_in_is_not_a_wrong_password(despam, mailbox):
    with Relay(mailbox, lambda relay, line: b"AUTHENTICATE" in line and relay.cut()) as relay:
        assert "cannot connect" in despam("imap", relay.url, code=2).stderr


def test_the_password_is_in_no_output_log_or_file(despam, mailbox, store_path, caplog):
    with Relay(mailbox) as relay, caplog.at_level(logging.DEBUG):
        result = despam("imap", relay.url, "--once")
    as_sent = next(line.strip() for line in relay.commands if b" " not in line)
    files = [path.read_bytes() for path in store_path.parent.iterdir()]
    for written in (result.output.encode(), caplog.text.encode(), *files):
        assert PASSWORD.encode() not in written and as_sent not in written


def test_a_password_or_a_token_from_a_command(despam, secure, monkeypatch, eventually):
    monkeypatch.delenv("DESPAM_IMAP_PASSWORD")
    assert "no terminal" in despam("imap", secure.url, code=2).stderr
    for option in ("--password-command", "--token-command"):
        despam("imap", secure.url, "--once", option, f"printf '{PASSWORD}\\na note\\n'")
        assert "status 3" in despam("imap", secure.url, option, "exit 3", code=2).stderr
    eventually(lambda: any("method=XOAUTH2" in line for line in logins(secure)))
    refused = despam("imap", secure.url, "--token-command", "echo stale", code=2)
    assert "check the user name and the token" in refused.stderr


def test_a_password_from_the_prompt(mailbox, monkeypatch):
    monkeypatch.delenv("DESPAM_IMAP_PASSWORD")
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "despam", "imap", mailbox.url, "--once"]
    with Popen(command, stdin=terminal, stderr=PIPE, start_new_session=True) as process:
        assert process.stderr.read(12) == b"Password for"
        os.write(keyboard, PASSWORD.encode() + b"\n")
        assert b"Learned" in process.stderr.read()
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.parametrize(
    "url",
    [
        "imap://me:hunter2@127.0.0.1",
        "imap://me:hunter2/@127.0.0.1",
        "me:hunter2@127.0.0.1",
        "imap://127.0.0.1",
        "imap://me@",
        "imap://me@127.0.0.1:x",
        "imap://me%0D%0A@127.0.0.1",
        "imap://me@127.0.0.1/Sent",
        "https://me@127.0.0.1",
    ],
)
def test_a_bad_url_is_refused_and_not_repeated(despam, monkeypatch, url):
    monkeypatch.delattr(sign_in, "Client")
    (line,) = despam("imap", url, code=2).stderr.splitlines()
    assert "hunter2" not in line and ("USER@HOST" in line or "password in the URL" in line)


def test_the_wrong_scheme_for_a_port_is_named(despam, sorted_mailbox, monkeypatch):
    monkeypatch.setattr("despam.imap.sign_in.TIMEOUT_SECONDS", 0.3)
    server = sorted_mailbox("TLS").server
    for url, remedy in (
        (f"imaps://me@127.0.0.1:{server.port}", "try imap://"),
        (f"imap://me@127.0.0.1:{server.tls_port}", "try imaps://"),
    ):
        assert remedy in despam("imap", url, code=2).stderr
    with pytest.raises(DespamError, match="write imaps://"):
        Account.from_url("imap://me@127.0.0.1:993")


def test_one_mailbox_has_one_name():
    urls = ["imaps://me@example.org@Mail.Example.org/", "imap://me%40example.org@mail.example.org"]
    assert {str(Account.from_url(url)) for url in urls} == {"me@example.org@mail.example.org"}


@given(st.sets(st.integers(1, 40), min_size=1))
def test_a_uid_set_names_just_its_uids(uids):
    assert list(_expanded(uid_set(uids))) == sorted(uids)
