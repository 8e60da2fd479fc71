"""What each of spamd's verbs does."""

import re

from despam.errors import DespamError, ModelError
from despam.headers import REQUIRED_POINTS, header_length, points, with_verdict
from despam.servers.service import Service
from despam.servers.spamd.protocol import Code, RefusalError, Request
from despam.store import layer_name
from despam.verdict import Label, Verdict

_LABELS: dict[str, Label] = {"spam": "spam", "ham": "ham"}
_LOCAL = re.compile(r"\blocal\b", re.IGNORECASE)


class Answerer:
    def __init__(self, service: Service, allow_tell: bool) -> None:
        self._service = service
        self._allow_tell = allow_tell

    async def answer(self, request: Request) -> bytes:
        if request.verb == "PING":
            return b"SPAMD/1.5 0 PONG\r\n"
        if request.verb == "SKIP":
            return b""
        try:
            is_slow = request.is_compressed
            mail = await self._service.in_thread(request.mail) if is_slow else request.body
            return await (self._tell if request.verb == "TELL" else self._scan)(request, mail)
        except RefusalError as refusal:
            return refusal.reply
        except Exception as error:
            self._service.note_failure("spamd", error)
            return RefusalError(Code.EX_TEMPFAIL, "the filter failed; see its log").reply

    async def _scan(self, request: Request, mail: bytes) -> bytes:
        try:
            user = _user(request)
        except RefusalError:
            user = None  # Nothing can have been taught under that name.
        verdict = await self._service.check(user, mail)
        score = points(verdict, self._service.thresholds)
        header = f"Spam: {verdict.label == 'spam'} ; {score:.1f} / {REQUIRED_POINTS}\r\n"
        return request.reply(header, self._body(request, mail, verdict))

    def _body(self, request: Request, mail: bytes, verdict: Verdict) -> bytes | None:
        match request.verb:
            case "CHECK":
                return None
            case "SYMBOLS":
                names = [verdict.label, *(verdict.rule or "").split()[:1]]
                symbols = ",".join(f"DESPAM_{name.upper()}" for name in names)
                return symbols.encode() + (b"\r\n" if request.minor_version < 3 else b"")
            case "REPORT_IFSPAM" if verdict.label != "spam":
                return b""
            case "REPORT" | "REPORT_IFSPAM":  # Exim makes a header of it: short, and ASCII.
                return f"despam: {verdict.label}, probability {verdict.probability:.3f}\n".encode()
        tagged = with_verdict(mail, verdict, self._service.thresholds)
        if request.verb == "PROCESS":
            return tagged
        return tagged[: tagged.find(b"\n", header_length(tagged)) + 1 or None]

    async def _tell(self, request: Request, mail: bytes) -> bytes:
        if not self._allow_tell:
            raise RefusalError(Code.EX_UNAVAILABLE, "TELL is off; serve with --allow-tell")
        headers, user = request.headers, _user(request)
        # The other target, "remote", means reporting to others, which despam never does.
        sets, removes = (_LOCAL.search(headers.get(name, "")) for name in ("set", "remove"))
        label = _LABELS.get(headers.get("message-class", "").lower())
        if sets and (removes or not label):
            raise RefusalError(Code.EX_PROTOCOL, "Set needs a Message-class, and no Remove")
        try:
            if sets and label and not (await self._service.learn(user, [(mail, label)])).known:
                return request.reply("DidSet: local\r\n")
            if removes and await self._service.forget(user, [mail]):
                return request.reply("DidRemove: local\r\n")
        except ModelError as error:
            raise RefusalError(Code.EX_UNAVAILABLE, str(error)) from error
        return request.reply("")


def _user(request: Request) -> str | None:
    try:
        return layer_name(request.headers.get("user")) or None
    except DespamError as error:
        raise RefusalError(Code.EX_NOUSER, "User is not a usable name") from error
