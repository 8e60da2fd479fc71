"""The store's operations, which are the same on every database."""

import os
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from despam.errors import StoreError
from despam.message import Message
from despam.message.identity import identity
from despam.models.online.features import extract
from despam.models.online.lesson import MOST_CORRECTIONS, Taught
from despam.rules import Action
from despam.store import extracts
from despam.store.database import Database, Transaction
from despam.store.names import SITE
from despam.store.records import Learned, Status, StoredExample
from despam.store.revisions import Known
from despam.store.sqlite import SqliteDatabase
from despam.store.writer import Writer

MAX_EXAMPLES = 100_000  # In each layer: decades of a person's mail, in about 250 MB.
_MOST_USERS_IN_MEMORY = 200


class Store:
    def __init__(self, location: str | os.PathLike[str] | None = None) -> None:
        self.database = _database(os.fspath(_default_location() if location is None else location))
        self._known: OrderedDict[str, Known] = OrderedDict()
        self._up_to_date: set[str] = set()
        self._version: object = None

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def current(self, layers: Sequence[str]) -> Iterator[list[Known]]:
        """The layers as they are now. They do not change while the block runs."""
        with self.database.read_lock:
            if (version := self.database.version()) != self._version:
                self._version, self._up_to_date = version, set()
            yield [self._caught_up(layer) for layer in layers]

    def learn(
        self,
        layer: str,
        labelled: Iterable[tuple[Message, bool]],
        is_misjudged: Callable[[Message, bool], bool],
    ) -> Learned:
        examples, repeated, dropped = _distinct(labelled)
        if not examples:
            return Learned()
        # A person who repeats a lesson because the verdict is still wrong makes it a correction.
        insisted = {
            each.identity
            for each in (examples if len(examples) <= MOST_CORRECTIONS else ())
            if is_misjudged(each.message, each.is_spam)
        }
        with self._writing(layer) as (_, writer):
            labels = writer.labels([each.identity for each in examples])
            new = [
                each
                for each in examples
                if labels.get(each.identity) != each.is_spam or each.identity in insisted
            ]
            if new:
                writer.forget([each.identity for each in new if each.identity in labels])
                dropped += writer.make_room(len(new), MAX_EXAMPLES)
                writer.learn(new)
                writer.finish()
        spam = sum(each.is_spam for each in new)
        relabelled = sum(labels.get(each.identity) == (not each.is_spam) for each in new)
        known = repeated + len(examples) - len(new)
        return Learned(spam, len(new) - spam, relabelled, known, dropped)

    def forget(self, layer: str, identities: Collection[bytes]) -> int:
        if self.database.version() is None:
            return 0
        with self._writing(layer) as (_, writer):
            if taught := writer.labels(identities):
                writer.forget(taught)
                writer.finish(fold=True)  # Its hashed features are in the unfolded changes.
        self.database.scrub()
        return len(taught)

    def set_rule(self, layer: str, sender: str, action: Action) -> None:
        with self._writing(layer) as (database, writer):
            database.execute("DELETE FROM rules WHERE layer = ? AND sender = ?", [layer, sender])
            database.execute("INSERT INTO rules VALUES (?, ?, ?)", [layer, sender, action])
            writer.finish()

    def remove_rule(self, layer: str, sender: str) -> bool:
        with self.current([layer]) as (known,):
            if sender not in known.rules:
                return False
        with self._writing(layer) as (database, writer):
            database.execute("DELETE FROM rules WHERE layer = ? AND sender = ?", [layer, sender])
            writer.finish()
        return True

    def examples(self, layer: str, limit: int, offset: int) -> list[StoredExample]:
        query = (
            "SELECT identity, is_spam, learned_at, vote, extract FROM examples WHERE layer = ? "
            "ORDER BY revision DESC, identity DESC LIMIT ? OFFSET ?"
        )
        with self.database.reading() as database:
            rows = list(database.execute(query, [layer, limit, offset])) if database else []
        return [
            StoredExample(
                key.hex(), "spam" if spam else "ham", at, bool(vote), extracts.unpack(kept)
            )
            for key, spam, at, vote, kept in rows
        ]

    def status(self, layer: str) -> Status:
        status = Status(self.database.location, False, layer or None, MAX_EXAMPLES)
        with self.current([layer]) as (known,), self.database.reading() as database:
            if database is None:
                return status
            ham, spam = known.layer.counts.sum(axis=0).tolist()
            [(corrections, users)] = database.execute(
                "SELECT (SELECT count(*) FROM examples WHERE layer = ? AND vote <> 0), "
                "(SELECT count(*) FROM layers WHERE layer <> ?)",
                [layer, SITE],
            )
            return status._replace(
                exists=True,
                spam=spam,
                ham=ham,
                corrections=corrections,
                rules=len(known.rules),
                users=users,
                bytes=self.database.size(),
            )

    @contextmanager
    def _writing(self, layer: str) -> Iterator[tuple[Transaction, Writer]]:
        with self.database.writing(layer) as database:
            # No new revision can come while this writer has the layer, so it stays as it is now.
            with self.current([layer]) as (known,):
                writer = Writer(database, known)
            yield database, writer

    def _caught_up(self, layer: str) -> Known:
        if (known := self._known.get(layer)) is None:
            known = self._known[layer] = Known(layer)
        self._known.move_to_end(layer)
        if layer not in self._up_to_date:
            with self.database.reading() as database:
                known.catch_up(database)
            self._up_to_date.add(layer)
        if len(self._known) > _MOST_USERS_IN_MEMORY:
            self._up_to_date.discard(self._known.popitem(last=False)[0])
        return known


def _distinct(labelled: Iterable[tuple[Message, bool]]) -> tuple[list[Taught], int, int]:
    """Each message once, under its last label; how many were repeats; how many found no room."""
    examples: dict[bytes, Taught] = {}
    repeated = given = 0
    for message, is_spam in labelled:
        key = identity(message)
        given += 1
        repeated += key in examples
        examples[key] = Taught(extract(message), is_spam, key)
        if len(examples) > MAX_EXAMPLES * 1.2:
            examples = _sample(examples)
    if len(examples) > MOST_CORRECTIONS:
        examples = _sample(examples)
    return list(examples.values()), repeated, given - repeated - len(examples)


def _sample(examples: dict[bytes, Taught]) -> dict[bytes, Taught]:
    """As many as fit, in the random order of their identities: a corpus may be sorted by label."""
    return {key: examples[key] for key in sorted(examples)[:MAX_EXAMPLES]}


def _default_location() -> str:
    if location := os.environ.get("DESPAM_STORE"):
        return location
    from platformdirs import user_data_path

    return str(user_data_path("despam", appauthor=False) / "store.db")


def _database(location: str) -> Database:
    if not location or "://" in location:
        raise StoreError("a store is a file's path or :memory:")
    return SqliteDatabase(location)
