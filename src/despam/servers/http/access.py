"""Who is asking, and whether they may.

A token is never a cookie, so another site cannot have a browser send it. What needs no token is
kept from other sites by Origin and, if they point their own name at this machine, by Host.
"""

import re
from functools import lru_cache
from hashlib import sha256

from fastapi import HTTPException, Request

from despam.errors import DespamError
from despam.servers.addresses import is_loopback
from despam.servers.settings import Settings
from despam.store import layer_name

_PROXY_HEADERS = {b"forwarded", b"x-forwarded-for", b"x-real-ip"}
_PORT = re.compile(rb":[0-9]+$")


class Access:
    def __init__(self, settings: Settings) -> None:
        self._is_local = settings.addresses["http"].is_local
        # How long it takes to look up a digest tells nothing about the token.
        self._users = {_digest(token.encode()): user for token, user in settings.tokens.items()}

    def user(self, request: Request, needs_token: bool = True) -> str | None:
        """Whose lessons the request is about: a user's, or with None the site's."""
        headers: dict[bytes, bytes] = dict(request.scope["headers"])
        host, origin = headers.get(b"host", b"").lower(), headers.get(b"origin")
        if origin is not None and origin.lower().partition(b"://")[2] != host:
            raise HTTPException(403, "another site may not call this server from a browser")
        named = _named_user(request) if request.scope["query_string"] else None
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() == b"bearer":
            return self._holder(token.strip(), named)
        if needs_token or named or not self._is_local or not _PROXY_HEADERS.isdisjoint(headers):
            raise _unauthorised("this needs a token; send Authorization: Bearer TOKEN")
        if not _is_this_machine(host):
            raise HTTPException(403, "without a token, Host must be localhost or 127.0.0.1")
        return None

    def _holder(self, token: bytes, named: str | None) -> str | None:
        try:
            holder = self._users[_digest(token)]
        except KeyError:
            raise _unauthorised("that is not one of this server's tokens") from None
        if holder and named not in (None, holder):
            raise HTTPException(403, "only the site's token may name another user")
        return holder or named


def _named_user(request: Request) -> str | None:
    try:
        return layer_name(request.query_params.get("user")) or None
    except DespamError as error:
        raise HTTPException(422, str(error)) from error


@lru_cache(16)
def _is_this_machine(host: bytes) -> bool:
    return is_loopback(_PORT.sub(b"", host).strip(b"[]").decode("latin-1"))


def _digest(token: bytes) -> bytes:
    return sha256(token).digest()


def _unauthorised(reason: str) -> HTTPException:
    return HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})
