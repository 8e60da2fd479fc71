"""Postfix and Dovecot in a folder of their own, with the recipes in deploy/. No mail can leave."""

import imaplib
import shutil
import smtplib
import subprocess
from contextlib import contextmanager

from tests.servers.harness import ROOT, eventually, free_port, is_listening, shipped

PASSWORD = "password"
SOCKET_GROUP = "mail"  # Stands in for vmail, which a test cannot add to the machine.

_DOVECOT = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap lmtp
listen = 127.0.0.1
ssl = no
hostname = mx.example.org
postmaster_address = postmaster@example.org
disable_plaintext_auth = no
mail_location = maildir:~/Maildir
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid=nobody gid={group} home={folder}/home/%u
}}
namespace inbox {{
  inbox = yes
  mailbox Junk {{
    auto = create
  }}
  mailbox Trash {{
    auto = create
  }}
}}
service imap-login {{
  inet_listener imap {{
    port = {port}
  }}
}}
service auth {{
  unix_listener sasl {{
    mode = 0666
  }}
}}
"""
_POSTFIX = """
compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file = {folder}/log
maillog_file_prefixes = {folder}
myhostname = mx.example.org
mydestination =
alias_maps =
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
smtpd_peername_lookup = no
default_transport = error
relay_transport = error
virtual_mailbox_domains = example.org
virtual_transport = lmtp:unix:{dovecot}/run/lmtp
smtpd_sasl_auth_enable = yes
smtpd_sasl_type = dovecot
smtpd_sasl_path = {dovecot}/run/sasl
"""
_POSTFIX_SERVICES = """
127.0.0.1:{port} inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
proxymap unix - - n - - proxymap
lmtp unix - - n - - lmtp
error unix - - n - - error
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
postlog unix-dgram n - n - 1 postlogd
"""


@contextmanager
def _running(command, port, log):
    process = subprocess.Popen(command)
    try:
        eventually(lambda: is_listening(port) or process.poll() is not None)
        assert process.poll() is None
        yield port
    finally:
        process.terminate()
        process.wait(30)
        print(log.read_text() if log.exists() else "")  # pytest shows it if the test fails.


def dovecot(folder, spamd_socket):
    port, scripts = free_port(), folder / "despam"
    shutil.copytree(ROOT / "deploy/dovecot/despam", scripts)
    (folder / "home").mkdir()
    shutil.chown(folder / "home", "nobody")
    moved = {"/etc/dovecot/despam": scripts, "/run/despam/spamd.sock": spamd_socket}
    (scripts / "ask-despam").write_text(shipped("dovecot/despam/ask-despam", moved))
    configuration = folder / "dovecot.conf"
    base = _DOVECOT.format(folder=folder, port=port, password=PASSWORD, group=SOCKET_GROUP)
    configuration.write_text(base + shipped("dovecot/dovecot-2.3.conf", moved))
    subprocess.run(["sievec", "-c", configuration, scripts], check=True)
    return _running(["dovecot", "-F", "-c", configuration], port, folder / "log")


def postfix(folder, dovecot_folder, milter_port):
    port = free_port()
    (folder / "queue").mkdir(parents=True)
    base = _POSTFIX.format(folder=folder, dovecot=dovecot_folder)
    (folder / "main.cf").write_text(base + shipped("postfix.cf", {"8726": milter_port}))
    (folder / "master.cf").write_text(_POSTFIX_SERVICES.format(port=port))
    subprocess.run(["postfix", "-c", folder, "check"], check=True)  # Makes the queue's folders.
    return _running(["/usr/lib/postfix/sbin/master", "-c", folder], port, folder / "log")


def send(port, content, recipients, login=None):
    with smtplib.SMTP("127.0.0.1", port, "client.example.net", timeout=30) as smtp:
        if login:
            smtp.login(login, PASSWORD)
        smtp.sendmail("sender@example.net", recipients, content.replace(b"\n", b"\r\n"))


class Mailbox:
    def __init__(self, port, address):
        self.address = address
        self._imap = imaplib.IMAP4("127.0.0.1", port, timeout=30)
        self._imap.login(address, PASSWORD)

    def await_mail(self, content):
        """The folder that the mail is in, and the mail as it lies there."""
        folder, uid = eventually(lambda: self._find(content))
        return folder, self._imap.uid("FETCH", uid, "(BODY.PEEK[])")[1][0][1]

    def move(self, content, folder):
        _, uid = self._find(content)
        assert self._imap.uid("MOVE", uid, folder)[0] == "OK"

    def close(self):
        self._imap.logout()

    def _find(self, content):
        message_id = content.partition(b"Message-ID: ")[2].split()[0].decode()
        for folder in ["INBOX", "Junk"]:
            self._imap.select(folder)
            if uid := self._imap.uid("SEARCH", "HEADER", "Message-ID", f'"{message_id}"')[1][0]:
                return folder, uid.decode()
        return None
