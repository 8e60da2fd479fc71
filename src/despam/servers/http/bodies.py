"""Reads the messages in a request's body: a mail, a text, or JSON with one or many."""

import json
from base64 import b64decode
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import webencodings
from fastapi import HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from despam.message import RawMessage
from despam.servers.limits import MAX_BATCH, MAX_BODY
from despam.servers.service import LARGEST_QUICK, Service
from despam.verdict import Label

_MAIL, _TEXT, _JSON = "message/rfc822", "text/plain", "application/json"


class _One(BaseModel):
    """A text or a mail."""

    model_config = ConfigDict(extra="forbid", title="Message")

    text: str | None = Field(None, description="An SMS, a comment or a chat line.")
    mail_base64: str | None = Field(None, description="A raw mail, in base64.")
    label: Label | None = Field(None, description="What to learn it as.")

    def message(self) -> RawMessage:
        if self.text is not None and self.mail_base64 is None:
            return self.text
        if self.mail_base64 is None or self.text is not None:
            raise HTTPException(422, 'a message has either "text" or "mail_base64"')
        try:
            return b64decode("".join(self.mail_base64.split()), validate=True)
        except ValueError as error:
            raise HTTPException(422, '"mail_base64" is not base64') from error


class _Batch(BaseModel):
    model_config = ConfigDict(extra="forbid")

    messages: list[_One] = Field(max_length=MAX_BATCH, fail_fast=True)


class Body(NamedTuple):
    messages: list[RawMessage]
    labels: list[Label | None]
    is_batch: bool = False


async def read_body(request: Request, service: Service) -> Body:
    media_type, _, parameters = request.headers.get("content-type", "").lower().partition(";")
    if (media_type := media_type.strip()) not in (_MAIL, _TEXT, _JSON):
        raise HTTPException(415, f"set Content-Type to {_JSON}, {_TEXT} or, for a mail, {_MAIL}")
    content = await _content(request)
    if media_type == _MAIL:
        return Body([content], [None])
    if media_type == _TEXT:
        return Body([_decoded(content, parameters)], [None])
    if len(content) > LARGEST_QUICK:
        return await service.in_thread(_from_json, content)
    return _from_json(content)


def described(allows_batch: bool = True) -> dict[str, Any]:
    """What `read_body` reads, for OpenAPI."""
    one = _One.model_json_schema()
    messages = {"type": "array", "items": one, "maxItems": MAX_BATCH}
    batch = {"title": "Batch", "type": "object", "properties": {"messages": messages}}
    schemas = {
        _JSON: {"anyOf": [one, {**batch, "required": ["messages"]}]} if allows_batch else one,
        _TEXT: {"type": "string"},
        _MAIL: {"type": "string", "format": "binary"},
    }
    content = {media_type: {"schema": schema} for media_type, schema in schemas.items()}
    return {"requestBody": {"required": True, "content": content}}


def first_fault(errors: Iterable[Mapping[str, Any]]) -> str:
    """One line about pydantic's errors, which leaves out the input that they quote."""
    error = next(iter(errors))
    return f"{'.'.join(map(str, error['loc'])) or 'the body'}: {error['msg']}"


async def _content(request: Request) -> bytes:
    _refuse_if_large(int(request.headers.get("content-length", 0)))
    chunks, size = [], 0
    async for chunk in request.stream():
        chunks.append(chunk)
        _refuse_if_large(size := size + len(chunk))
    return b"".join(chunks)


def _refuse_if_large(size: int) -> None:
    if size > MAX_BODY:
        raise HTTPException(413, f"a request is at most {MAX_BODY >> 20} MB")


def _decoded(content: bytes, parameters: str) -> str:
    charset = parameters.partition("charset=")[2].partition(";")[0].strip('" ') or "utf-8"
    try:
        return str(webencodings.decode(content, charset, errors="strict")[0])
    except (LookupError, UnicodeError) as error:
        raise HTTPException(400, f"the text is not {charset}; name its charset") from error


def _from_json(content: bytes) -> Body:
    try:
        parsed = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"the body is not JSON: {error}") from error
    if not isinstance(parsed, dict):
        raise HTTPException(422, 'send an object: {"text": "..."} or {"messages": [...]}')
    is_batch = "messages" in parsed
    try:
        given = (
            _Batch.model_validate(parsed).messages if is_batch else [_One.model_validate(parsed)]
        )
    except ValidationError as error:
        raise HTTPException(422, first_fault(error.errors())) from error
    return Body([each.message() for each in given], [each.label for each in given], is_batch)
