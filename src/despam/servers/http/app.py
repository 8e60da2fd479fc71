"""Puts the routes and the page together, and turns every error into one line of JSON."""

from contextlib import suppress
from importlib.metadata import version
from importlib.resources import files
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.security import HTTPBearer
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from despam.errors import ModelError, StoreError
from despam.servers import metrics
from despam.servers.http.access import Access
from despam.servers.http.bodies import first_fault
from despam.servers.http.checking import Checking
from despam.servers.http.teaching import Teaching
from despam.servers.service import Service
from despam.servers.settings import Settings

_PAGE_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}
_PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"  # So no text can be set as HTML, even by mistake.
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def create_app(service: Service, settings: Settings) -> ASGIApp:
    access = Access(settings)
    checking = Checking(service, access)
    # The docs pages are off because they load their scripts from a CDN.
    api = FastAPI(title="despam", version=version("despam"), docs_url=None, redoc_url=None)
    api.add_exception_handler(RequestValidationError, _invalid)
    shared = [Depends(HTTPBearer(auto_error=False)), Depends(_declare_user), Depends(_uncached)]
    router = APIRouter(prefix="/v1", dependencies=shared)
    checking.add_to(router)
    Teaching(service, access, settings.filter_options["model"]).add_to(router)
    api.include_router(router)
    _add_monitoring(api, service, access)
    _add_page(api)

    async def answer_failure(_: Request, error: Exception) -> Response:
        return _failure(error, service)

    api.add_exception_handler(Exception, answer_failure)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] != "/v1/check" or scope["method"] != "POST":
            with suppress(Exception):  # Already answered, and logged without the message's text.
                await api(scope, receive, send)
            return
        try:  # Routing and dependencies would cost more than the check itself.
            response = await checking.check(Request(scope, receive))
        except Exception as error:
            response = _failure(error, service)
        await response(scope, receive, send)

    return app


async def _declare_user(
    user: Annotated[str | None, Query(description="Act as this user; needs a token.")] = None,
) -> None:
    """Only for OpenAPI: Access reads it, as it does the token."""


async def _uncached(response: Response) -> None:
    response.headers["Cache-Control"] = "no-store"


def _add_monitoring(api: FastAPI, service: Service, access: Access) -> None:
    @api.get("/health")
    async def health() -> dict[str, str]:
        """Answer 200 if a message can be checked now."""
        await service.in_thread(service.filter_for(None).check, "")
        return {"status": "ok"}

    @api.get("/metrics", response_class=PlainTextResponse)
    async def prometheus_metrics(request: Request) -> Response:
        """Give the sum of all workers' counts, for Prometheus."""
        access.user(request, needs_token=False)
        counts = await service.in_thread(metrics.of_all_workers)
        return Response(counts, media_type="text/plain; version=0.0.4")


def _add_page(api: FastAPI) -> None:
    for file in (files(__package__) / "page").iterdir():
        if media_type := _PAGE_TYPES.get(file.name.rpartition(".")[2]):
            response = Response(file.read_bytes(), headers=_PAGE_HEADERS, media_type=media_type)
            path = "/" + file.name.removesuffix("index.html")
            api.add_route(path, response, methods=["GET"], include_in_schema=False)  # type: ignore[arg-type]


async def _invalid(_: Request, error: Exception) -> Response:
    assert isinstance(error, RequestValidationError)
    return _error(422, first_fault(error.errors()))


def _failure(error: Exception, service: Service) -> JSONResponse:
    match error:
        case HTTPException():
            return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
        case ClientDisconnect():
            return _error(400, "the request is cut short")
        case ModelError():
            return _error(409, str(error))
    service.note_failure("http", error)
    if isinstance(error, StoreError):  # Its own words name the store, which is not for everyone.
        return _error(503, "the store cannot be used now; see the server's log, and try again")
    return _error(500, "the filter failed; see the server's log")


def _error(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail}, status)
