"""uvicorn's HTTP, under an entrance's limits: on its own, it waits for a request for ever."""

import asyncio
from collections.abc import Callable

from starlette.types import ASGIApp
from uvicorn import Config
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.server import ServerState

from despam.servers.entrance import Entrance
from despam.servers.limits import IDLE_SECONDS, MAX_HEAD


def connector(app: ASGIApp) -> Callable[[Entrance], asyncio.Protocol]:
    config = Config(
        app,
        interface="asgi3",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        timeout_keep_alive=IDLE_SECONDS // 2,
    )
    state = ServerState()
    return lambda entrance: _HttpConnection(entrance, config, state)


class _HttpConnection(HttpToolsProtocol):
    def __init__(self, entrance: Entrance, config: Config, state: ServerState) -> None:
        super().__init__(config, state, app_state={})
        self._entrance = entrance
        self._is_in_head, self._head_size = False, 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._client = self._entrance.admit(transport)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._entrance.release(self._client)

    def data_received(self, data: bytes) -> None:
        self._head_size += len(data)
        self._client.heard(len(data))
        super().data_received(data)
        if self._is_in_head and self._head_size > MAX_HEAD and not self.transport.is_closing():
            self.send_400_response("The request's head is too long.")

    def on_message_begin(self) -> None:
        self._is_in_head, self._head_size = True, 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._is_in_head = False
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        super().on_message_complete()
        if self.cycle.response_complete:  # It was refused before it had all arrived.
            self._client.answered()
        else:
            self._client.is_waiting = True

    def on_response_complete(self) -> None:
        if not self.pipeline:
            self._client.answered()
        super().on_response_complete()
