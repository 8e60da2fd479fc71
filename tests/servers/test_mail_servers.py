"""The recipes in deploy/, in the real programs."""

import re
import shutil
import smtplib
import subprocess
from contextlib import ExitStack, closing, contextmanager
from email import message_from_bytes

import pytest

from despam import SpamFilter
from tests.servers.harness import FORGED, Server, free_port, mail, needs, note, offer, shipped
from tests.servers.mail_servers import SOCKET_GROUP, Mailbox, dovecot, postfix, send

EXIM = "/opt/exim/usr/sbin/exim4"
ALICE, BOB = "alice@example.org", "bob@example.org"


@contextmanager
def mail_system(folder, **overrides):
    """despam with the shipped unit's settings, Postfix, Dovecot, and two users' mailboxes."""
    needs("postfix", "dovecot", "sievec", "spamc", root=True)
    moved = {
        "/run/despam": folder,
        "/var/lib/despam/store.db": folder / "despam.db",
        "8726": 0,
        "vmail": SOCKET_GROUP,
    }
    settings = shipped("despam.service", moved) + shipped("dovecot/despam.env", moved)
    variables = dict(re.findall(r"(DESPAM_\w+)=(.*)", settings)) | overrides
    with SpamFilter(folder / "despam.db", starter=False) as site:
        site.learn(offer(), "spam")
        site.learn(note(), "ham")
    with ExitStack() as stack:
        despam = stack.enter_context(Server(folder, **variables))
        imap = stack.enter_context(dovecot(folder / "dovecot", folder / "spamd.sock"))
        milter = despam.port("milter")
        smtp = stack.enter_context(postfix(folder / "postfix", folder / "dovecot", milter))
        users = [stack.enter_context(closing(Mailbox(imap, user))) for user in (ALICE, BOB)]
        yield despam, smtp, *users


def flags(content):
    return message_from_bytes(content).get_all("X-Spam-Flag", [])


def newsletter(number):
    body = (
        "This week at the pottery studio: new evening classes for beginners, a sale of glazes and\n"
        "brushes, and an open kiln day for all members. Book your wheel early, as places go fast.\n"
        f"We hope to see you in the workshop soon. This is letter number {number}."
    )
    return mail("News from the pottery studio", body, "Studio <news@pottery.example>")


def test_a_move_to_junk_teaches_for_that_user_alone(open_folder):
    with mail_system(open_folder) as (despam, smtp, alice, bob):

        def deliver(content):
            send(smtp, content, [ALICE, BOB])
            found = [user.await_mail(content) for user in (alice, bob)]
            for folder, tagged in found:
                assert flags(tagged) == ["YES" if folder == "Junk" else "NO"]
            return [folder for folder, _ in found]

        def alices_lessons():
            with SpamFilter(despam.store, ALICE) as hers:
                return [example.label for example in hers.examples()]

        first, second, third = map(newsletter, [1, 2, 3])
        assert deliver(first) == ["INBOX", "INBOX"]
        alice.move(first, "Junk")
        assert deliver(second) == ["Junk", "INBOX"]
        alice.move(second, "Trash")
        assert alices_lessons() == ["spam"]  # Neither our own verdict nor the deletion taught.
        alice.move(first, "INBOX")
        assert alices_lessons() == ["ham"]
        assert deliver(third) == ["INBOX", "INBOX"]
        assert deliver(offer(FORGED)) == ["Junk", "Junk"]

        outsider = ["spamc", "-K", "-U", open_folder / "spamd.sock"]
        for group, is_let_in in [("nogroup", False), (SOCKET_GROUP, True)]:
            done = subprocess.run(outsider, user="nobody", group=group, extra_groups=[])
            assert (done.returncode == 0) == is_let_in


def test_the_milter_in_postfix(open_folder):
    # Dovecot finds no spamd here, so what arrives is the milter's work.
    overrides = {"DESPAM_SPAMD": "", "DESPAM_WORKERS": "1", "DESPAM_REJECT_ABOVE": "0.9"}
    with mail_system(open_folder, **overrides) as (despam, smtp, alice, _):

        def deliver(content, login=None):
            send(smtp, content, [ALICE], login)
            return alice.await_mail(content)[1]

        tagged = deliver(note(FORGED))
        assert flags(tagged) == ["NO"] and b"forged" not in tagged
        assert re.search(rb"\r\nX-Spam-Status: No, score=\S+ required=5.0 verdict=ham", tagged)
        with pytest.raises(smtplib.SMTPDataError, match=r"550, b'5\.7\.1"):
            deliver(offer())
        assert flags(deliver(offer(), login=BOB)) == []

        despam.process.terminate()
        despam.process.wait(30)
        assert flags(deliver(offer())) == []


def test_exim(server, open_folder):
    needs(EXIM, root=True)
    shutil.chown(open_folder, "Debian-exim")

    def receive(content, port):
        configuration = open_folder / "exim.conf"
        configuration.write_text(
            f"primary_hostname = mx.example.org\nspool_directory = {open_folder}/spool\n"
            f"log_file_path = {open_folder}/%slog\nkeep_environment =\nqueue_only\n"
            f"spamd_address = 127.0.0.1 {port}\nacl_smtp_rcpt = accept\nacl_smtp_data = data\n"
            f"begin acl\ndata:\n{shipped('exim.acl', {})}\naccept\n"
        )
        exim = [EXIM, "-C", configuration]
        said = f"HELO example.net\nMAIL FROM:<a@example.net>\nRCPT TO:<{ALICE}>\nDATA\n".encode()
        said = (said + content + b".\nQUIT\n").replace(b"\n", b"\r\n")
        heard = subprocess.run([*exim, "-bs"], input=said, capture_output=True)
        queued = re.search(rb"250 OK id=(\S+)", heard.stdout)
        assert queued, heard
        return subprocess.check_output([*exim, "-Mvc", queued[1]])

    tagged = receive(offer(FORGED), server.port("spamd"))
    assert flags(tagged) == ["YES"] and b"forged" not in tagged
    assert flags(receive(note(), server.port("spamd"))) == ["NO"]
    assert flags(receive(offer(), free_port())) == []


def test_procmail(server, tmp_path):
    needs("procmail", "spamc")
    recipe = shipped("procmailrc", {"783": server.port("spamd")})
    (tmp_path / "rc").write_text(f"MAILDIR={tmp_path}\n{recipe}\n:0\ninbox/\n")
    for content in [offer(FORGED), note()]:
        subprocess.run(["procmail", "-m", tmp_path / "rc"], input=content, check=True)
    for folder, flag in [(".Junk", "YES"), ("inbox", "NO")]:
        [delivered] = (tmp_path / folder / "new").iterdir()
        assert flags(delivered.read_bytes()) == [flag]
