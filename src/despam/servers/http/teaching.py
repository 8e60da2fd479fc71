"""The routes that change or show what was taught. They always need a token."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import fastapi
from fastapi import APIRouter, HTTPException, Query, Request

from despam.servers.http import schemas
from despam.servers.http.access import Access
from despam.servers.http.bodies import described, read_body
from despam.servers.http.words import telling_words
from despam.servers.service import Service
from despam.verdict import Label


class Teaching:
    def __init__(self, service: Service, access: Access, model: Path | None) -> None:
        self._service = service
        self._access = access
        self._model_name = model.name if model else None

    def add_to(self, router: APIRouter) -> None:
        router.post("/learn", openapi_extra=described())(self.learn)
        router.post("/forget", openapi_extra=described())(self.forget)
        router.get("/examples")(self.examples)
        router.delete("/examples/{example_id}")(self.forget_example)
        router.get("/status")(self.status)
        router.get("/words")(self.words)

    async def learn(self, request: Request, label: Label | None = None) -> schemas.Learned:
        """Teach all the messages or none. `label` is for those that have none of their own."""
        user = self._access.user(request)
        body = await read_body(request, self._service)
        examples = []
        for message, own_label in zip(body.messages, body.labels, strict=True):
            if (chosen := own_label or label) is None:
                raise HTTPException(422, 'give each message a "label", or add ?label=spam or ham')
            examples.append((message, chosen))
        return schemas.Learned(**(await self._service.learn(user, examples))._asdict())

    async def forget(self, request: Request) -> schemas.Forgotten:
        """Erase these examples, and all that they taught."""
        user = self._access.user(request)
        body = await read_body(request, self._service)
        return schemas.Forgotten(forgotten=await self._service.forget(user, body.messages))

    async def examples(
        self,
        request: Request,
        limit: Annotated[int, Query(ge=1, le=500)] = 50,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    ) -> schemas.Examples:
        """List what was taught, newest first."""
        spam_filter = self._service.filter_for(self._access.user(request))
        examples = [
            schemas.Example(
                id=each.id,
                label=each.label,
                learned_at=datetime.fromtimestamp(each.learned_at, UTC),
                is_correction=each.is_correction,
                message=schemas.Message.of(each.message),
            )
            for each in await self._service.in_thread(spam_filter.examples, limit, offset)
        ]
        return schemas.Examples(examples=examples)

    async def forget_example(
        self, request: Request, example_id: Annotated[str, fastapi.Path(pattern="^[0-9a-f]{32}$")]
    ) -> schemas.Forgotten:
        """Erase a listed example, and all that it taught."""
        user = self._access.user(request)
        return schemas.Forgotten(forgotten=await self._service.forget_id(user, example_id))

    async def status(self, request: Request) -> schemas.Status:
        """Count what was taught."""
        spam_filter = self._service.filter_for(self._access.user(request))
        status = await self._service.in_thread(spam_filter.status)
        return schemas.Status(**status._asdict(), model=self._model_name)

    async def words(self, request: Request) -> schemas.Words:
        """List the spammiest and the hammiest words of the latest 1,000 examples."""
        spam_filter = self._service.filter_for(self._access.user(request))
        return await self._service.in_thread(telling_words, spam_filter)
