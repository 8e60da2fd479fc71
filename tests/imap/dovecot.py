"""A real Dovecot on loopback, in a temporary directory, for the tests and the benchmark."""

import grp
import os
import pwd
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

from imapclient import IMAPClient, imap_utf7

PROGRAM = shutil.which("dovecot", path=f"{os.environ.get('PATH', '')}:/usr/sbin:/usr/local/sbin")
PASSWORD = "correct-hörse"
SPECIAL_USE = {"Junk": "\\Junk", "Archive": "\\Archive", "Trash": "\\Trash"}

_CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
listen = 127.0.0.1
protocols = imap
default_login_user = {login_user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
ssl = {ssl}
ssl_cert = <{root}/certificate.pem
ssl_key = <{root}/key.pem
auth_mechanisms = plain
auth_failure_delay = 0
auth_verbose = yes
mail_location = maildir:~/Maildir
mail_fsync = never
mail_plugins = quota
mail_max_userip_connections = 100
passdb {{
  driver = static
  args = password={password} nodelay=yes
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}/home/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
namespace inbox {{
  inbox = yes
  {mailboxes}
}}
{settings}
"""


class Dovecot:
    """Any user name signs in with PASSWORD. `settings` are added to the configuration."""

    def __init__(self, settings="", folders=SPECIAL_USE, tls=False):
        # Not under pytest's own directory, which is closed to the user that Dovecot becomes.
        self.root = Path(mkdtemp(prefix="dovecot-"))
        self.root.chmod(0o755)
        self.certificate = self.root / "certificate.pem"
        self.port, self.tls_port = _free_ports()
        is_root = os.getuid() == 0
        self.owner = pwd.getpwnam("nobody") if is_root else pwd.getpwuid(os.getuid())
        self._users = count()
        self._make_certificate(tls)
        self.make_directory(self.root / "home")
        mailboxes = (
            f'mailbox "{name}" {{\n auto = create\n special_use = {use}\n}}'
            for name, use in folders.items()
        )
        config = _CONFIG.format(
            root=self.root,
            login_user="dovenull" if is_root else self.owner.pw_name,
            user=self.owner.pw_name,
            group=grp.getgrgid(self.owner.pw_gid).gr_name,
            ssl="yes" if tls else "no",
            password=PASSWORD,
            port=self.port,
            tls_port=self.tls_port if tls else 0,
            mailboxes="\n".join(mailboxes),
            settings=settings,
        )
        (self.root / "dovecot.conf").write_text(config, encoding="utf-8")

    def __enter__(self):
        self._process = subprocess.Popen(
            [PROGRAM, "-F", "-c", self.root / "dovecot.conf"], process_group=0
        )
        deadline = time.monotonic() + 20
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 1):
                return self
            time.sleep(0.02)
        log = self.log()
        self.__exit__()
        raise RuntimeError(f"Dovecot did not start: {log}")

    def __exit__(self, *_):
        with suppress(ProcessLookupError):  # Asked politely, it takes two seconds.
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        shutil.rmtree(self.root, ignore_errors=True)

    def log(self):
        log = self.root / "log"
        return log.read_text(errors="replace") if log.exists() else ""

    def new_mailbox(self):
        return Mailbox(self, f"user{next(self._users)}@example.org")

    def make_directory(self, path):
        if not path.exists():
            self.make_directory(path.parent)
            path.mkdir()
            os.chown(path, self.owner.pw_uid, self.owner.pw_gid)

    def _make_certificate(self, tls):
        key = self.root / "key.pem"
        key.touch()
        self.certificate.touch()
        if tls:
            request = (
                "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
                "-subj /CN=despam-test -addext subjectAltName=IP:127.0.0.1"
            )
            files = ["-keyout", key, "-out", self.certificate]
            subprocess.run([*request.split(), *files], check=True, capture_output=True)


class Mailbox:
    """One user's mail, as another IMAP client sees it."""

    def __init__(self, server, user):
        self.server, self.user = server, user
        self.url = f"imap://{user}@127.0.0.1:{server.port}"
        self._names = count()

    def connect(self):
        client = IMAPClient("127.0.0.1", self.server.port, ssl=False, timeout=120)
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        client.plain_login(self.user, PASSWORD)
        return client

    def directory(self, folder):
        maildir = self.server.root / "home" / self.user / "Maildir"
        return maildir if folder == "INBOX" else maildir / f".{imap_utf7.encode(folder).decode()}"

    def fill(self, folder, mails, flags="", days_old=0):
        """Write mail straight into the maildir, which is quick. Flags: S read, R answered."""
        directory = self.directory(folder)
        for part in ("cur", "new", "tmp"):
            self.server.make_directory(directory / part)
        arrived = time.time() - days_old * 24 * 3600
        paths = []
        for mail in mails:
            path = directory / "cur" / f"{10**9 + next(self._names)}.test:2,{flags}"
            path.write_bytes(mail)
            os.chown(path, self.server.owner.pw_uid, self.server.owner.pw_gid)
            os.utime(path, (arrived, arrived))
            paths.append(path)
        return paths

    def deliver(self, *mails, folder="INBOX", flags=()):
        with self.connect() as client:
            for mail in mails:
                client.append(folder, mail, flags)

    def contents(self, folder):
        """Each mail as (bytes, flags), by UID."""
        with self.connect() as client:
            client.select_folder(folder, readonly=True)
            fetched = client.fetch(client.search(), ["FLAGS", "BODY.PEEK[]"])
        return {
            uid: (items[b"BODY[]"].replace(b"\r\n", b"\n"), set(items[b"FLAGS"]) - {b"\\Recent"})
            for uid, items in fetched.items()
        }

    def mails(self, folder):
        return sorted(mail for mail, _ in self.contents(folder).values())

    def move(self, mail, source, target):
        uid = next(uid for uid, (raw, _) in self.contents(source).items() if raw == mail)
        with self.connect() as client:
            client.select_folder(source)
            client._imap.uid("MOVE", str(uid), client._normalise_folder(target))

    def renumber(self, folder):
        """Lose the folder's UIDs, as a restore from backup does."""
        with self.connect() as client:
            validity = client.folder_status(folder)[b"UIDVALIDITY"]
        for path in self.directory(folder).glob("dovecot.*index*"):
            path.unlink()
        (self.directory(folder) / "dovecot-uidlist").write_text(f"3 V{validity + 1000} N50\n")


def _free_ports():
    address = ("127.0.0.1", 0)
    with socket.create_server(address) as one, socket.create_server(address) as other:
        return one.getsockname()[1], other.getsockname()[1]
