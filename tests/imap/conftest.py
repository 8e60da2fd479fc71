import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from tests.imap.dovecot import PASSWORD, PROGRAM, Dovecot
from tests.imap.written import mails
from tests.needs import give_up

_SERVERS = {
    "usual": {},
    "no MOVE": {"settings": "imap_capability = IMAP4rev1 UIDPLUS IDLE"},
    "bare": {"settings": "imap_capability = IMAP4rev1", "folders": {}},
    "TLS": {"settings": "auth_mechanisms = plain xoauth2", "tls": True},
    "small Junk": {
        "settings": "plugin {\nquota = count:junk:ns=Box.\nquota_vsizes = yes\n"
        "quota_rule = *:messages=32\n}\n"
        "namespace box {\nprefix = Box.\nlocation = maildir:~/Box\n"
        "mailbox Junk {\nauto = create\nspecial_use = \\Junk\n}\n}",
        "folders": {"Archive": "\\Archive"},
    },
    "Gmail's folders": {
        "folders": {
            "[Gmail].Tous": "\\All",
            "[Gmail].Pourriel": "\\Junk",
            "[Gmail].Seau": "\\Trash",
        }
    },
}


@pytest.fixture(scope="session")
def servers():
    """Gives the Dovecot of that name, which starts when it is first asked for."""
    if not PROGRAM:
        give_up("needs dovecot-imapd")
    started = {}
    with ExitStack() as stack:

        def server(name):
            if name not in started:
                started[name] = stack.enter_context(Dovecot(**_SERVERS[name]))
            return started[name]

        yield server


@pytest.fixture(autouse=True)
def settings(store_path, monkeypatch):
    monkeypatch.setenv("DESPAM_IMAP_PASSWORD", PASSWORD)
    monkeypatch.setenv("DESPAM_STARTER", "false")
    monkeypatch.setattr("despam.imap.run._FIRST_PAUSE_SECONDS", 0.05)


@pytest.fixture
def sorted_mailbox(servers):
    """Gives a mailbox whose owner has sorted enough mail for despam to trust what it learns."""

    def make(server="usual"):
        mailbox = servers(server).new_mailbox()
        mailbox.fill("Junk", mails("spam", 30), "S", days_old=20)
        mailbox.fill("Archive", mails("ham", 100), "S", days_old=20)
        return mailbox

    return make


@pytest.fixture
def mailbox(sorted_mailbox):
    return sorted_mailbox()


@pytest.fixture
def start_despam():
    """Starts `despam imap` as a process, which ends with the test."""
    processes = []

    def start(*arguments, prelude=""):
        code = f"{prelude}\nfrom despam.cli import main\nmain()"
        command = [sys.executable, "-c", code, "imap", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen(command, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)

    return wait
