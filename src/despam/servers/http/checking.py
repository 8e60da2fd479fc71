"""The routes that give verdicts. On loopback they need no token."""

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import JSONResponse

from despam.message import parse
from despam.servers.http import schemas
from despam.servers.http.access import Access
from despam.servers.http.bodies import described, read_body
from despam.servers.service import Service


class Checking:
    def __init__(self, service: Service, access: Access) -> None:
        self._service = service
        self._access = access

    def add_to(self, router: APIRouter) -> None:
        either = schemas.Verdict | schemas.Verdicts
        router.post("/check", response_model=either, openapi_extra=described())(self.check)
        one = described(allows_batch=False)
        router.post("/explain", response_model_exclude_none=True, openapi_extra=one)(self.explain)

    async def check(self, request: Request) -> JSONResponse:
        """Give the verdict on a message, or the verdicts on a batch in its order."""
        user = self._access.user(request, needs_token=False)
        body = await read_body(request, self._service)
        if not body.is_batch:
            return JSONResponse((await self._service.check(user, body.messages[0])).as_dict())
        verdicts = await self._service.check_many(user, body.messages)
        return JSONResponse({"verdicts": [verdict.as_dict() for verdict in verdicts]})

    async def explain(self, request: Request) -> schemas.Explanation:
        """Give a verdict with the clues that weighed most each way."""
        spam_filter = self._service.filter_for(self._access.user(request, needs_token=False))
        body = await read_body(request, self._service)
        if body.is_batch:
            raise HTTPException(422, "explain takes one message")
        [message] = body.messages
        found = await self._service.in_thread(spam_filter.explain, message)
        return schemas.Explanation.model_validate(
            {
                **found.verdict.as_dict(),
                **found.clues_as_dict(),
                "message": schemas.Message.of(await self._service.in_thread(parse, message)),
            }
        )
