"""Carries one spamd request and its reply."""

import asyncio

from despam.servers.entrance import Connection, Entrance
from despam.servers.spamd.answers import Answerer
from despam.servers.spamd.protocol import Parser, RefusalError, Request


class SpamdConnection(Connection):
    def __init__(self, entrance: Entrance, answerer: Answerer) -> None:
        super().__init__(entrance)
        self._answerer = answerer
        self._parser: Parser | None = Parser()
        self._answering: asyncio.Task[None] | None = None

    def data_received(self, data: bytes) -> None:
        if self._parser:
            self._client.heard(len(data))
            self._read(self._parser, data)

    def eof_received(self) -> bool:
        if self._parser:
            self._read(self._parser, None)
        return self._answering is not None  # Clients close their half, and then await the reply.

    def _read(self, parser: Parser, data: bytes | None) -> None:
        try:
            request = parser.end() if data is None else parser.feed(data)
        except RefusalError as refusal:
            # Closing while the client still sends would reset the connection, and lose the reply.
            self._parser = None
            self._transport.write(refusal.reply)
            self._transport.write_eof()
            self._client.answered()
            return
        if request:
            self._parser, self._client.is_waiting = None, True
            self._answering = asyncio.create_task(self._answer(request))

    async def _answer(self, request: Request) -> None:
        reply = await self._answerer.answer(request)
        if not self._transport.is_closing():
            self._transport.write(reply)
            self._transport.close()
