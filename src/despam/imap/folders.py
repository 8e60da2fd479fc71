"""Finds which folders hold spam and wanted mail."""

from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

from despam.errors import DespamError
from despam.imap.client import Client
from despam.imap.session import INBOX

# For servers without SPECIAL-USE (RFC 6154), the likeliest first.
_USUAL_NAMES = {
    "\\junk": (
        "junk|spam|junk e-mail|junk email|junk mail|junk-e-mail|bulk mail|bulk|spamverdacht"
        "|courrier indésirable|indésirables|correo no deseado|posta indesiderata|lixo eletrônico"
        "|ongewenste e-mail|skräppost|спам|нежелательная почта"
        "|迷惑メール|垃圾邮件|垃圾郵件|스팸편지함"
    ),
    "\\archive": (
        "archive|archives|archiv|archivo|archivio|arquivo|archief|arkiv|archiwum|архив|アーカイブ|归档"
    ),
    "\\trash": (
        "trash|bin|deleted|deleted items|deleted messages|papierkorb|gelöschte elemente|corbeille"
        "|papelera|cestino|lixeira|prullenbak|kosz|корзина|удаленные|ゴミ箱|已删除|휴지통"
    ),
    "\\all": "all mail",
}
_CANNOT_OPEN = frozenset({"\\noselect", "\\nonexistent"})
_SHARED_PARENTS = ("inbox", "[gmail]", "[google mail]")


class Folders(NamedTuple):
    junk: str | None  # None only in a dry run, which does not make one.
    archives: list[str]


class _Listed(NamedTuple):
    name: str
    path: list[str]  # Folded, and without a parent that all folders share.
    flags: frozenset[str]

    def has_use(self, use: str) -> bool:
        return use in self.flags or self.path[-1] in _USUAL_NAMES[use].split("|")


def find_folders(
    client: Client, junk: str | None, archives: Sequence[str], may_create: bool
) -> Folders:
    listed = _list(client)
    unfit = [each for each in listed if each.has_use("\\trash") or each.has_use("\\all")]
    fit = [
        each
        for each in listed
        if each.name.upper() != INBOX and not any(_is_within(each, other) for other in unfit)
    ]
    found = _given(junk, listed, fit) if junk else _by_use("\\junk", fit)
    fit = [each for each in fit if each != found and not each.has_use("\\junk")]
    if archives:
        chosen = [_given(name, listed, fit) for name in archives]
    else:
        top = _by_use("\\archive", fit)
        # Clients file by year, so the last name holds the newest mail.
        chosen = [each for each in fit if top and _is_within(each, top)]
        chosen.sort(key=lambda each: (each == top, each.name), reverse=True)
    if found and found.flags & _CANNOT_OPEN:
        raise DespamError(f"the folder {found.name} cannot hold mail; name another with --junk")
    return Folders(
        found.name if found else _create_junk(client) if may_create else None,
        [each.name for each in chosen if not each.flags & _CANNOT_OPEN],
    )


def _list(client: Client) -> list[_Listed]:
    listed = []
    for flags, separator, name in client.list_folders():
        path = _folded(name).split(separator.decode()) if separator else [_folded(name)]
        if len(path) > 1 and path[0] in _SHARED_PARENTS:
            del path[0]
        listed.append(_Listed(name, path, frozenset(flag.decode().lower() for flag in flags)))
    return listed


def _by_use(use: str, folders: list[_Listed]) -> _Listed | None:
    candidates = [each for each in folders if use in each.flags] + [
        each for name in _USUAL_NAMES[use].split("|") for each in folders if each.path == [name]
    ]
    return candidates[0] if candidates else None


def _given(name: str, listed: list[_Listed], fit: list[_Listed]) -> _Listed:
    candidates = [each for each in listed if each.name == name] or [
        each for each in listed if _folded(name) in (_folded(each.name), "/".join(each.path))
    ]
    if len(candidates) == 1 and candidates[0] in fit:
        return candidates[0]
    problem = f"{name} cannot serve for that" if candidates else f"there is no folder {name}"
    raise DespamError(f"{problem}; name one of: {', '.join(each.name for each in fit)}")


def _create_junk(client: Client) -> str:
    namespaces = client.namespace().personal if client.has_capability("NAMESPACE") else None
    name = f"{namespaces[0][0] if namespaces else ''}Junk"
    client.create_folder(name)
    client.subscribe_folder(name)  # Many clients show no other folders.
    return name


def _is_within(folder: _Listed, parent: _Listed) -> bool:
    return folder.path[: len(parent.path)] == parent.path


def _folded(name: str) -> str:
    return normalize("NFC", name).casefold()
