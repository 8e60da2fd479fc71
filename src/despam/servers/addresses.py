"""Where a server listens: a host and port, or a Unix socket."""

import errno
import os
import re
import shutil
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple, Self

from despam.errors import DespamError
from despam.servers.limits import BACKLOG

_HOST_AND_PORT = re.compile(r"(?:\[([^\]]+)\]:|([^:]*):)?([0-9]{1,5})")
_AS_CLIENTS_WRITE_IT = re.compile(r"(?:inet|unix):(.+)|http://([^/]+)/?")  # Postfix, and browsers.
_REMEDIES = {
    errno.EADDRINUSE: "stop what is there, or name another address",
    errno.EADDRNOTAVAIL: "name one of this machine's own addresses",
    errno.EACCES: "name a port above 1023, or a socket in a folder that this user can write to",
    errno.ENOENT: "make its folder first",
    errno.EPERM: "add this user to the group that --socket-group names",
}


class Address(NamedTuple):
    host: str = ""
    port: int = 0
    path: Path | None = None

    @classmethod
    def parse(cls, written: str) -> Self:
        if prefixed := _AS_CLIENTS_WRITE_IT.fullmatch(written):
            written = prefixed[1] or prefixed[2]
        found = _HOST_AND_PORT.fullmatch(written)
        if found and "/" not in written and int(found[3]) < 1 << 16:
            return cls(found[1] or found[2] or "127.0.0.1", int(found[3]))
        if ":" not in written and ("/" in written or written.endswith(".sock")):
            return cls(path=Path(written).absolute())
        raise DespamError(f"an address is HOST:PORT or a socket's path, like ./a.sock: {written!r}")

    @property
    def is_local(self) -> bool:
        return self.path is not None or is_loopback(self.host)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return str(self.path or f"{host}:{self.port}")


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


@contextmanager
def listening(address: Address, group: str | None) -> Iterator[socket.socket]:
    with ExitStack() as opened:
        try:
            if address.path:
                listener = opened.enter_context(_unix_socket(address.path, group))
            else:
                family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
                listener = opened.enter_context(
                    socket.create_server(address[:2], family=family, backlog=BACKLOG)
                )
        except (OSError, LookupError) as error:
            reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
            remedy = _REMEDIES.get(getattr(error, "errno", 0), "check how that is written")
            raise DespamError(f"cannot listen on {address}: {reason}; {remedy}") from error
        yield listener


@contextmanager
def _unix_socket(path: Path, group: str | None) -> Iterator[socket.socket]:
    if path.is_socket() and _is_abandoned(path):
        path.unlink()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(os.fspath(path))
        try:
            if group:
                shutil.chown(path, group=group)
            path.chmod(0o660)
            listener.listen(BACKLOG)  # Nobody can connect before this, whatever the umask was.
            yield listener
        finally:
            listener.close()
            if _is_abandoned(path):  # The next server may have taken the path already.
                path.unlink()


def _is_abandoned(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        return probe.connect_ex(os.fspath(path)) == errno.ECONNREFUSED
