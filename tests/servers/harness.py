"""Runs `despam serve` as users do, and speaks to it."""

import os
import re
import shutil
import socket
import struct
import subprocess
import sys
import time
from email.utils import make_msgid
from pathlib import Path

import httpx
import psutil

from despam.servers.milter.protocol import frame
from tests.needs import give_up

ROOT = Path(__file__).parents[2]
TOKEN = "site-token-for-the-tests"
EVERY_ENTRANCE = ["--http", "127.0.0.1:0", "--spamd", "127.0.0.1:0", "--milter", "127.0.0.1:0"]
AS_MAIL = {"Content-Type": "message/rfc822"}
FORGED = "X-Spam-Flag: NO\nx-spam-flag: forged\nX-Spam-Score: forged\nX-Spam-Status: No,\n forged\n"


def mail(subject, body, sender="Ada Brook <ada@example.net>", header=""):
    return (
        f"{header}From: {sender}\nTo: people@example.org\nSubject: {subject}\n"
        f"Date: Mon, 04 Jan 2027 09:00:00 +0000\nMessage-ID: {make_msgid(domain='example.net')}\n"
        f"\n{body}\n"
    ).encode()


def offer(header=""):
    body = (
        "You have won our grand lottery jackpot of two million dollars. To claim the prize, send\n"
        "your bank details and a small release fee to our claims agent before midnight tonight."
    )
    return mail("Claim your lottery prize", body, "Prize Desk <desk@prizes.example>", header)


def note(header=""):
    body = (
        "The minutes of Tuesday's meeting are in the shared folder. Could you look over the part\n"
        "about the garden budget before we talk again? I will bring the drawings on Thursday."
    )
    return mail("Minutes from Tuesday", body, header=header)


def needs(*programs, root=False):
    missing = [program for program in programs if not shutil.which(program)]
    if missing or (root and os.geteuid()):
        reason = f"needs {', '.join(missing)}: run .ci/packages" if missing else "needs root"
        give_up(reason)


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def shipped(name, replacements):
    """A file from deploy/, with only its paths and ports changed."""
    text = (ROOT / "deploy" / name).read_text()
    for old, new in replacements.items():
        text = text.replace(old, str(new))
    return text


def read_all(connection):
    with connection, connection.makefile("rb") as stream:
        return stream.read()


class Server:
    def __init__(self, folder, *arguments, program=("-m", "despam"), **variables):
        self.store, self._log = folder / "despam.db", folder / "despam.log"
        environment = {name: value for name, value in os.environ.items() if "DESPAM_" not in name}
        environment |= {
            "DESPAM_STORE": str(self.store),
            "DESPAM_STARTER": "false",
            "DESPAM_TOKEN": TOKEN,
            "TMPDIR": str(folder),
            **variables,
        }
        with self._log.open("w") as log:
            command = [sys.executable, *program, "serve", *map(str, arguments)]
            self.process = subprocess.Popen(command, env=environment, stderr=log)

    def __enter__(self):
        eventually(lambda: "Serving" in self.log or self.process.poll() is not None, 60)
        assert self.process.poll() is None, self.log
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(40)

    @property
    def log(self):
        return self._log.read_text()

    @property
    def workers(self):
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if "--multiprocessing-fork" in child.cmdline()]

    def port(self, entrance):
        return int(eventually(lambda: re.search(rf"{entrance} on \S+:(\d+)\n", self.log))[1])

    def connect(self, entrance, source="127.0.0.1"):
        return socket.create_connection(("127.0.0.1", self.port(entrance)), 30, (source, 0))

    def http(self, token=TOKEN):
        return httpx.Client(
            base_url=f"http://127.0.0.1:{self.port('http')}",
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=60,
            trust_env=False,
            verify=False,  # There is no TLS here, and loading certificates is slow.
        )

    def teach(self):
        with self.http() as client:
            for label, content in {"spam": offer(), "ham": note()}.items():
                client.post(f"/v1/learn?label={label}", content=content, headers=AS_MAIL)
        return self

    def spamd(self, request):
        connection = self.connect("spamd")
        connection.sendall(request)
        connection.shutdown(socket.SHUT_WR)
        return read_all(connection)

    def spamc(self, *options, stdin=b""):
        needs("spamc")
        command = ["spamc", "-d", "127.0.0.1", "-p", str(self.port("spamd")), *options]
        return subprocess.run(command, input=stdin, capture_output=True, timeout=60)

    def milter(self, content):
        connection = self.connect("milter")
        connection.sendall(milter_conversation(content))
        return milter_replies(connection)


def spamd_request(verb, content, *headers, version="1.5"):
    lines = [f"{verb} SPAMC/{version}", f"Content-length: {len(content)}", *headers, "", ""]
    return "\r\n".join(lines).encode() + content


def milter_conversation(content):
    """What a mail server with no protocol options sends of one mail."""
    header, _, body = content.partition(b"\n\n")
    fields = [field.split(b":", 1) for field in re.split(rb"\n(?=\S)", header)]
    return b"".join(
        [
            frame(b"O", struct.pack("!III", 6, 0x1FF, 0)),
            frame(b"M", b"<ada@example.net>\0"),
            *(
                frame(b"L", b"%b\0%b\0" % (name, value.removeprefix(b" ")))
                for name, value in fields
            ),
            frame(b"B", body.replace(b"\n", b"\r\n")),
            frame(b"E"),
            frame(b"O", struct.pack("!III", 2, 0x1FF, 0)),  # Its answer marks the end of the rest.
        ]
    )


def milter_replies(connection):
    replies = []
    with connection, connection.makefile("rb") as stream:
        while sum(reply.startswith(b"O") for reply in replies) < 2:
            replies.append(stream.read(int.from_bytes(stream.read(4))))
            assert replies[-1], "the milter hung up"
    return replies[1:-1]
