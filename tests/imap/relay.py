"""Stands between despam and Dovecot, so that a fault can strike at a chosen command."""

import socket
import threading
from contextlib import suppress


class Relay:
    """`on_command` sees each line from the client, and may call `cut` or `fall_silent`."""

    def __init__(self, mailbox, on_command=lambda relay, line: None):
        self.commands = []
        self.hidden = b""  # Taken out of the server's replies.
        self._on_command, self._port = on_command, mailbox.server.port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"imap://{mailbox.user}@127.0.0.1:{self._listener.getsockname()[1]}"
        self._sockets, self._silenced, self._last_command = [], [], None
        _start(self._accept)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _close(self._listener, *self._sockets)

    def cut(self):
        """Drop the connection before the command reaches the server."""
        _close(*self._sockets)

    def cut_reply(self, line, then=lambda: None):
        """Let the server carry out the command, but drop the connection in place of its reply."""
        self._last_command = (line.split()[0] + b" ", then)

    def fall_silent(self):
        """Pass nothing on, and close nothing, as a router does that has forgotten a connection."""
        self._silenced += self._sockets

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                server = socket.create_connection(("127.0.0.1", self._port))
                for end in (client, server):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                self._sockets += (client, server)
                _start(self._pass_on, client, server, self._command)
                _start(self._pass_on, server, client, self._reply)

    def _pass_on(self, source, target, inspect):
        with suppress(OSError), source.makefile("rb") as lines:
            for line in lines:
                if source not in self._silenced:
                    target.sendall(inspect(line))
        _close(source, target)

    def _command(self, line):
        self.commands.append(line)
        self._on_command(self, line)
        return line

    def _reply(self, line):
        if not self._last_command:
            return line.replace(self.hidden, b"")
        tag, then = self._last_command
        if line.startswith(tag):
            self._last_command = None
            then()
            self.cut()
        return b""


def _start(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()


def _close(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
        each.close()
