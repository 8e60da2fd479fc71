"""The store's operations, which are the same on every database."""

import os
import threading
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from despam.message import Message
from despam.message.identity import identity
from despam.models.online.extract import extract
from despam.models.online.lesson import MOST_CORRECTIONS, Taught
from despam.rules import Action
from despam.store import extracts
from despam.store.database import Transaction
from despam.store.locations import open_location
from despam.store.names import SITE
from despam.store.records import Counted, Learned, Status, StoredExample
from despam.store.revisions import Known, caught_up
from despam.store.writer import Writer

MAX_EXAMPLES = 100_000  # In each layer: decades of a person's mail, in about 250 MB.
_WRITERS_AT_ONCE = 4  # In one process. Each takes a connection.


class Store:
    def __init__(self, location: str | os.PathLike[str] | None = None) -> None:
        self.database, self.layers = open_location(location)
        self._turns = [threading.Lock() for _ in range(_WRITERS_AT_ONCE)]
        weakref.finalize(self, self.layers.close).atexit = False

    def close(self) -> None:
        self.layers.close()

    def current(self, layers: Sequence[str]) -> list[Known]:
        return self.layers.current(layers)

    def learn(
        self,
        layer: str,
        labelled: Iterable[tuple[Message, bool]],
        is_misjudged: Callable[[Message, bool], bool],
    ) -> Learned:
        examples, repeated, dropped = _distinct(labelled)
        if not examples:
            return Learned()
        with self._writing(layer) as (database, writer):
            labels = writer.labels([each.identity for each in examples])
            # To repeat a lesson because the verdict is still wrong makes it a correction.
            may_insist = len(examples) <= MOST_CORRECTIONS
            new = [
                each
                for each in examples
                if labels.get(each.identity) != each.is_spam
                or (may_insist and is_misjudged(each.message, each.is_spam))
            ]
            known = repeated + len(examples) - len(new)
            if len(new) > MAX_EXAMPLES // 2:  # Even the largest corpus leaves corrections room.
                room = MAX_EXAMPLES - min(_corrections(database, layer), MAX_EXAMPLES // 2)
                new, dropped = new[:room], dropped + len(new[room:])
            if new:
                writer.forget([each.identity for each in new if each.identity in labels])
                dropped += writer.make_room(len(new), MAX_EXAMPLES)
                writer.learn(new)
                writer.finish()
        spam = sum(each.is_spam for each in new)
        relabelled = sum(labels.get(each.identity) == (not each.is_spam) for each in new)
        return Learned(spam, len(new) - spam, relabelled, known, dropped)

    def forget(self, layer: str, identities: Collection[bytes]) -> int:
        if not self._exists():
            return 0
        with self._writing(layer) as (_, writer):
            if taught := writer.labels(identities):
                writer.forget(taught)
                writer.finish(fold=True)  # Its hashed features are in the unfolded changes.
        self.database.scrub()
        return len(taught)

    def erase(self, layer: str) -> Counted:
        if not self._exists():
            return Counted()
        with self._writing(layer) as (_, writer):
            erased = writer.erase()
        self.database.scrub()
        return erased

    def set_rule(self, layer: str, sender: str, action: Action | None) -> bool:
        """With no action, remove the rule. Returns whether anything changed."""
        if action is None and not self._exists():
            return False
        with self._writing(layer) as (_, writer):
            if is_new := writer.known.rules.get(sender) != action:
                writer.set_rule(sender, action)
                writer.finish()
        return is_new

    def examples(self, layer: str, limit: int, offset: int) -> list[StoredExample]:
        query = (
            "SELECT identity, is_spam, learned_at, vote, extract FROM examples WHERE layer = ? "
            "ORDER BY revision DESC, identity DESC LIMIT ? OFFSET ?"
        )
        with self.database.reading() as database:
            page = [layer, max(limit, 0), max(offset, 0)]
            rows = list(database.execute(query, page)) if database else []
        return [
            StoredExample(
                key.hex(), "spam" if spam else "ham", at, bool(vote), extracts.unpack(kept)
            )
            for key, spam, at, vote, kept in rows
        ]

    def status(self, layer: str) -> Status:
        status = Status(self.database.location, False, layer or None, MAX_EXAMPLES)
        loaded = self.layers.loaded(layer)
        with self.database.reading() as database:
            if database is None:
                return status
            [(users,)] = database.execute("SELECT count(*) FROM layers WHERE layer <> ?", [SITE])
            known = caught_up(database, layer, loaded)
            ham, spam = known.layer.counts.sum(axis=0).tolist()
            return status._replace(
                exists=True,
                spam=spam,
                ham=ham,
                corrections=_corrections(database, layer),
                rules=len(known.rules),
                users=users,
                bytes=self.database.size(database),
            )

    def _exists(self) -> bool:
        self.layers.refuse_if_down()
        with self.database.reading() as database:
            return database is not None

    @contextmanager
    def _writing(self, layer: str) -> Iterator[tuple[Transaction, Writer]]:
        # Taking turns also keeps this process's revisions of a layer in order in memory.
        with self._turns[hash(layer) % len(self._turns)]:
            self.layers.refuse_if_down()
            with self.database.writing(layer) as database:
                writer = Writer(database, layer, self.layers.locked(database, layer))
                yield database, writer
            self.layers.keep(layer, writer.known)


def _corrections(database: Transaction, layer: str) -> int:
    query = "SELECT count(*) FROM examples WHERE layer = ? AND vote <> 0"
    [(count,)] = database.execute(query, [layer])
    return int(count)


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
