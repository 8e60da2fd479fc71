"""A listening socket and its clients, with the limits that every protocol shares.

At a limit it is the quietest or the heaviest client that goes, never the newcomer, so that slow
clients cannot keep others out.
"""

import asyncio
import socket
from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import ip_address
from operator import attrgetter
from time import monotonic
from typing import Any, cast

from despam.servers import limits, metrics
from despam.servers.log import log
from despam.servers.settings import Network

_SWEEP_SECONDS = 0.5


@dataclass(slots=True, eq=False)
class Client:
    transport: asyncio.Transport
    heard_at: float
    held: int = 0  # Bytes of a request that is not yet answered.
    is_waiting: bool = False  # For our answer.
    is_resting: bool = False  # Between one request and the next.

    def heard(self, size: int) -> None:
        self.heard_at, self.is_resting = monotonic(), False
        self.held += size

    def answered(self) -> None:
        self.heard_at, self.held, self.is_waiting, self.is_resting = monotonic(), 0, False, True


class Entrance:
    def __init__(
        self,
        name: str,
        connect: Callable[["Entrance"], asyncio.Protocol],
        networks: tuple[Network, ...] = (),
        idle_seconds: float = limits.IDLE_SECONDS,
    ) -> None:
        """`connect` makes the protocol for a client. With no `networks`, all are let in."""
        self.name = name
        self._connect = connect
        self._networks = networks
        self._idle_seconds = idle_seconds
        self._clients: set[Client] = set()

    async def open(self, listener: socket.socket) -> None:
        loop: Any = asyncio.get_running_loop()
        if listener.family == socket.AF_UNIX:  # Its file must outlive this worker.
            start, options = loop.create_unix_server, {"cleanup_socket": False}
        else:
            start, options = loop.create_server, {}
        self._server = await start(
            lambda: self._connect(self), sock=listener, backlog=limits.BACKLOG, **options
        )
        self._sweeper = asyncio.create_task(self._sweep_forever())

    async def close(self) -> None:
        """Take no new clients, and finish the requests that have begun."""
        self._server.close()
        self._idle_seconds = limits.STOPPING_IDLE_SECONDS
        deadline = monotonic() + limits.STOPPING_SECONDS
        while True:
            await asyncio.sleep(0.02)  # A client that was just accepted is admitted meanwhile.
            if not self._clients or monotonic() > deadline:
                break
            for client in [client for client in self._clients if client.is_resting]:
                client.transport.close()
        self._sweeper.cancel()

    def admit(self, transport: asyncio.Transport) -> Client:
        """A client that is not allowed is cut off before anything is read from it."""
        client = Client(transport, monotonic())
        peer = transport.get_extra_info("peername") if self._networks else ""
        if peer is None or (isinstance(peer, tuple) and not self._allows(peer[0])):
            log.warning("%s refused %s, which no --allow-network has", self.name, peer and peer[0])
            self._drop(client, "not_allowed")
            return client
        if len(self._clients) >= limits.MAX_CONNECTIONS:
            self._drop(min(self._clients, key=attrgetter("is_waiting", "heard_at")), "too_many")
        self._clients.add(client)
        return client

    def release(self, client: Client) -> None:
        self._clients.discard(client)

    def _allows(self, host: str) -> bool:
        address = ip_address(host)
        return any(address in network for network in self._networks)

    def _drop(self, client: Client, reason: str) -> None:
        metrics.DROPPED.labels(self.name, reason).inc()
        self.release(client)
        client.transport.abort()

    async def _sweep_forever(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            now, held = monotonic(), 0
            for client in sorted(self._clients, key=attrgetter("held")):
                patience = limits.ANSWER_SECONDS if client.is_waiting else self._idle_seconds
                held += client.held
                if now - client.heard_at > patience:
                    self._drop(client, "idle")
                elif held > limits.MAX_HELD:
                    self._drop(client, "too_much")


class Connection(asyncio.Protocol):
    """A protocol whose client is under an entrance's limits."""

    def __init__(self, entrance: Entrance) -> None:
        self._entrance = entrance

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._client = self._entrance.admit(self._transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._entrance.release(self._client)
