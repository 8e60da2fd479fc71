"""Carries one mail server's mails to the filter. Whatever fails, a mail is let through."""

import asyncio
from collections import deque

from despam.headers import verdict_fields
from despam.servers.entrance import Connection, Entrance
from despam.servers.log import log
from despam.servers.milter.protocol import Mail, Parser, ProtocolError
from despam.servers.service import Service


class MilterConnection(Connection):
    def __init__(self, entrance: Entrance, service: Service, reject_above: float | None) -> None:
        super().__init__(entrance)
        self._service = service
        self._reject_above = 1.0 if reject_above is None else reject_above
        self._parser = Parser()
        self._events: deque[bytes | Mail] = deque()
        self._answering: asyncio.Task[None] | None = None

    def pause_writing(self) -> None:
        self._transport.pause_reading()  # Replies must not pile up for a client that reads none.

    def resume_writing(self) -> None:
        self._transport.resume_reading()

    def data_received(self, data: bytes) -> None:
        self._client.heard(len(data))
        try:
            self._events += self._parser.feed(data)
        except ProtocolError as error:
            log.warning("milter cut off a client, perhaps one of another protocol: %s", error)
            self._transport.abort()
            return
        if not self._client.is_waiting:
            self._answer_in_order()

    def _answer_in_order(self) -> None:
        while self._events:
            if isinstance(event := self._events.popleft(), Mail):
                self._client.is_waiting = True
                self._answering = asyncio.create_task(self._answer(event))
                return
            if self._transport.is_closing():
                return
            self._transport.write(event)
        self._client.answered()
        self._client.held = self._parser.held
        self._client.is_resting = self._parser.is_between_mails

    async def _answer(self, mail: Mail) -> None:
        self._events.appendleft(await self._judge(mail))
        self._answer_in_order()

    async def _judge(self, mail: Mail) -> bytes:
        try:
            verdict = await self._service.check(None, bytes(mail.content))
            fields = verdict_fields(verdict, self._service.thresholds)
        except Exception as error:
            self._service.note_failure("milter", error)
            return mail.tagged([])
        if verdict.label == "spam" and verdict.probability > self._reject_above:
            return mail.rejected()
        return mail.tagged(fields)
