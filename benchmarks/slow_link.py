"""A port on loopback that leads to another, at the pace of a home's internet connection."""

import socket
import threading
import time
from contextlib import contextmanager, suppress

MEGABITS = 100  # A second, each way.


@contextmanager
def slow_link(port):
    """Gives the port to connect to."""

    def accept():
        with suppress(OSError):
            while True:
                client, server = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for ends in ((client, server), (server, client)):
                    threading.Thread(target=_pass_on, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1]


def _pass_on(source, target):
    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    with suppress(OSError), source:
        while chunk := source.recv(1 << 16):
            time.sleep(len(chunk) * 8 / MEGABITS / 1e6)
            target.sendall(chunk)
        target.shutdown(socket.SHUT_RDWR)
