"""Walks folders, on disk or in an archive, for the files that may hold messages."""

# pathlib costs more for each file than reading the file does.
# ruff: noqa: PTH113, PTH118

import io
import os
import re
from collections.abc import Iterator

from despam.corpus.formats import HEAD
from despam.corpus.index import find_index, listed_mails
from despam.corpus.labels import label_of_name
from despam.corpus.limits import MAX_FOLDER_DEPTH
from despam.corpus.reading import Place, Reading, Stream, Tree
from despam.errors import CorpusError
from despam.verdict import Label

NOT_MESSAGES = re.compile(
    r"(?:readme|licen[cs]e|copying|changelog)(?:[._-]\w+)?(?:\.txt)?$|cmds$|dovecot[.-]|courier"
    r"|(?:maildirfolder|maildirsize|subscriptions|thumbs\.db|desktop\.ini)$|~\$|\._|\.ds_store$"
    r"|_(?:success|(?:common_)?metadata)$",
    re.IGNORECASE,
)
# People empty Junk into Trash, so nothing there has a label.
_DISCARDED = re.compile(
    r"(?:^|\.)(?:trash|bin|drafts?|deleted(?: items| messages)?|papierkorb|corbeille|papelera)"
    r"(?:\.(?!eml$|txt$)|$)",
    re.IGNORECASE,
)
_FLAGGED_DISCARDED = re.compile(r"[:;!]2,[A-Z]*[DT]")
_MENTIONS_SPAM = re.compile("spam|junk|bulk|quarant|sirable|deseado", re.IGNORECASE)
_TO_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0)  # Only Windows has the latter.


class Disk:
    def __init__(self) -> None:
        self._visited: set[str] = set()

    def contents(self, folder: str) -> tuple[list[str], list[str]]:
        files: list[str] = []
        folders: list[str] = []
        # A link may lead back to a folder that has been read.
        if (real := os.path.realpath(folder)) not in self._visited:
            self._visited.add(real)
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_file():
                        files.append(entry.name)
                    elif entry.is_dir():
                        folders.append(entry.name)
        return files, folders

    def find(self, folder: str, relative: str) -> str | None:
        path = os.path.normpath(os.path.join(folder, relative))
        return path if os.path.isfile(path) else None

    def open(self, path: str) -> Stream:
        """Most mails are small, and a file object costs more than reading one does."""
        descriptor = os.open(path, _TO_READ)
        try:
            start = os.read(descriptor, HEAD)
            is_whole = not os.read(descriptor, 1)
        finally:
            os.close(descriptor)
        return io.BytesIO(start) if is_whole else io.FileIO(path)


def walk(
    tree: Tree, folder: str, name: str, label: Label | None, reading: Reading
) -> Iterator[tuple[str, str, Place]]:
    """The path, name and place of each file under `folder`, which inherits `label`."""
    pending = [(folder, name, label, 0)]
    while pending:
        folder, name, label, depth = pending.pop()
        if depth > MAX_FOLDER_DEPTH:
            raise CorpusError(f"{folder}: folders lie over {MAX_FOLDER_DEPTH} deep; name this one")
        files, folders = tree.contents(folder)
        if index := find_index(tree, folder, files, folders):
            yield from listed_mails(tree, index, reading)
            continue
        label = label_of_name(name) or label
        is_maildir = "cur" in folders or ("new" in folders and "tmp" in folders)
        if is_maildir:
            if name == "Maildir" or any(child.startswith(".") for child in folders):
                label = label or "ham"  # The inbox of a Maildir++.
            yield from _maildir(tree, folder, folders, label, reading)
            folders = [child for child in folders if child not in ("cur", "new", "tmp")]
        place = Place(label)
        for file in sorted(files):
            if file[0] == "." or NOT_MESSAGES.match(file):
                reading.notes.skip("files that are not messages", folder + file)
            elif reading.needs_labels and _DISCARDED.match(file):
                reading.notes.skip("trash and drafts", folder + file)
            else:
                yield folder + file, file, place
        for child in sorted(folders, reverse=True):
            if reason := _reason_to_skip(child, is_maildir, reading):
                reading.notes.skip(reason, folder + child)
            else:
                pending.append((f"{folder}{child}/", child, label, depth + 1))


def _maildir(
    tree: Tree, folder: str, folders: list[str], label: Label | None, reading: Reading
) -> Iterator[tuple[str, str, Place]]:
    place = Place(label, holds_mail=True, trusts_name=False)
    # A mail's name starts with the time of its arrival.
    mails = sorted(
        (name, f"{folder}{child}/{name}")
        for child in ("cur", "new")
        if child in folders
        for name in tree.contents(f"{folder}{child}/")[0]
        if name[0] != "."
    )
    for name, path in mails:
        if reading.needs_labels and _FLAGGED_DISCARDED.search(name):
            reading.notes.skip("trash and drafts", path)
        else:
            yield path, name, place


def _reason_to_skip(name: str, in_maildir: bool, reading: Reading) -> str | None:
    label = label_of_name(name)
    if name == "__MACOSX" or (name[0] == "." and not in_maildir and not label):
        return "hidden folders"
    if reading.needs_labels and _DISCARDED.search(name):
        return "trash and drafts"
    if reading.needs_labels and in_maildir:
        if label and reading.given not in (None, label):
            return f"mail folders named for {label}"
        if not label and reading.given != "spam" and _MENTIONS_SPAM.search(name):
            return "mail folders that may hold spam; name them with --spam or --ham"
    return None
