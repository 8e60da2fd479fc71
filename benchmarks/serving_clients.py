"""How every server is started and asked. A request is a list of turns to speak."""

import asyncio
import re
import socket
import struct
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

from despam.servers.milter.protocol import frame

TOKEN = "token-of-the-benchmark"
HAS_VERDICT = re.compile(rb'\r\nSpam: |"label":|"action":|verdict=')
_POSTFIX_OFFERS = struct.pack("!III", 6, 0x1FF, 0x1FFFFF)  # Version, actions and options.
_MILTER_CHUNK = 65535


@contextmanager
def running(command, port, cores, folder):
    with (folder / "output").open("a") as output:
        command = ["taskset", "-c", ",".join(map(str, cores)), *map(str, command)]
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd=folder)
    try:
        while process.poll() is None:
            with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.1)
        else:
            sys.exit((folder / "output").read_text())
        yield psutil.Process(process.pid)
    finally:
        process.terminate()
        process.wait()


def require_verdicts(name, replies):
    if faulty := [reply for reply in replies if not HAS_VERDICT.search(reply)]:
        sys.exit(f"{name}: {len(faulty)} replies had no verdict, such as {faulty[0][:300]}")


def spamd_request(mail):
    return [b"CHECK SPAMC/1.5\r\nContent-length: %d\r\n\r\n%b" % (len(mail), mail)]


def http_request(path, mail, connection="close"):
    head = (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nConnection: {connection}\r\n"
        f"Authorization: Bearer {TOKEN}\r\nContent-Type: message/rfc822\r\n"
        f"Content-Length: {len(mail)}\r\n\r\n"
    )
    return [head.encode() + mail]


def milter_request(mail):
    """What Postfix says to despam in an SMTP session of one mail."""
    lines = re.sub(rb"\AFrom .*\n", b"", mail).replace(b"\r\n", b"\n")
    header, _, body = lines.partition(b"\n\n")
    fields = [field.partition(b":")[::2] for field in re.split(rb"\n(?=\S)", header)]
    body = body.replace(b"\n", b"\r\n")
    content = [
        *(frame(b"L", b"%b\0%b\0" % field) for field in fields),
        *(frame(b"B", body[at : at + _MILTER_CHUNK]) for at in range(0, len(body), _MILTER_CHUNK)),
        frame(b"E"),
    ]
    sender = frame(b"D", b"M{mail_addr}\0ann@example.org\0") + frame(b"M", b"<ann@example.org>\0")
    return [frame(b"O", _POSTFIX_OFFERS), sender, frame(b"T"), b"".join(content)]


class Connection(asyncio.Protocol):
    """A reply ends where its protocol says so, or else when the server closes the connection."""

    is_open = True

    def connection_made(self, transport):
        self.transport = transport

    def ask(self, turn):
        self.received, self.reply = b"", asyncio.get_running_loop().create_future()
        self.transport.write(turn)
        return self.reply

    def data_received(self, data):
        self.received += data
        if self.is_whole_milter_reply() if self.received[0] == 0 else self.is_whole_http_reply():
            if not self.is_open:
                self.transport.close()
            self.reply.set_result(self.received)

    def is_whole_milter_reply(self):
        is_last = self.received.endswith(frame(b"c"))
        self.is_open = not (is_last and len(self.received) > len(frame(b"c")))  # It has tagged.
        return is_last or self.received[4:5] == b"O"

    def is_whole_http_reply(self):
        head, blank, body = self.received.partition(b"\r\n\r\n")
        length = blank and re.search(rb"content-length: (\d+)", head := head.lower())
        self.is_open = b"connection: close" not in head
        return length and len(body) >= int(length[1])

    def connection_lost(self, _):
        self.is_open = False
        if not self.reply.done():
            self.reply.set_result(self.received)


class Client:
    def __init__(self, port):
        self.port, self.connection = port, None

    async def ask(self, request):
        """The reply to the last turn."""
        for turn in request:
            if not (self.connection and self.connection.is_open):
                loop, address = asyncio.get_running_loop(), ("127.0.0.1", self.port)
                _, self.connection = await loop.create_connection(Connection, *address)
            reply = await self.connection.ask(turn)
        return reply


async def ask_all(port, requests, clients):
    """Each client sends its next request when it has its reply. Returns the replies in order."""
    numbered, replies = enumerate(requests), {}

    async def run(client):
        for number, request in numbered:
            replies[number] = await client.ask(request)

    await asyncio.gather(*(run(Client(port)) for _ in range(clients)))
    return [replies[number] for number in range(len(replies))]
