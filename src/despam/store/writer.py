"""Learns and forgets in one layer, within one transaction."""

import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from despam.groups import in_groups
from despam.models.online.lesson import Lesson, Step, Taught
from despam.rules import Action
from despam.store import extracts
from despam.store.database import Transaction
from despam.store.records import Counted
from despam.store.revisions import NOTHING, Known, delete_layer, store_revision

_IDENTITIES_AT_ONCE = 400  # SQLite may take no more than 999 parameters.
_FORGOTTEN_AT_ONCE = 5000
_RECALL = """
    SELECT identity, extract, vote, (
        SELECT coalesce(sum(amount), 0) FROM steps
        WHERE steps.layer = examples.layer AND example = identity
    )
    FROM examples WHERE layer = ? AND is_spam = ? AND is_hard = 1 AND identity {} ?
    ORDER BY identity LIMIT ?
"""
_STEPS = """
    SELECT example, cause, amount, is_spam, extract FROM steps
    JOIN examples ON examples.layer = steps.layer AND identity = example
    WHERE steps.layer = ? AND {} IN ({{}})
"""


class Writer:
    def __init__(self, database: Transaction, layer: str, known: Known) -> None:
        self.known = known  # As it was locked, and then as this writer leaves it.
        self._database, self._layer = database, layer
        self._lesson = Lesson(known.layer)

    def labels(self, identities: Collection[bytes]) -> dict[bytes, bool]:
        """Whether each of those that have been taught is spam."""
        query = "SELECT identity, is_spam FROM examples WHERE layer = ? AND identity IN ({})"
        return {identity: bool(is_spam) for identity, is_spam in self._select(query, identities)}

    def learn(self, examples: Sequence[Taught]) -> None:
        now, revision = int(time.time()), self.known.revision + 1
        for portion, steps in self._lesson.learn(examples, self._recall):
            self._insert([(each, bool(each.amount), revision, now) for each in portion], steps)

    def restore(self, examples: Sequence[tuple[Taught, bool, int, int]], steps: list[Step]) -> None:
        """Add examples, each with is_hard, revision and learned_at, and steps from an export."""
        self._lesson.restore([example[0] for example in examples], steps)
        self._insert(examples, steps)

    def forget(self, identities: Collection[bytes]) -> None:
        for some in in_groups(identities, _FORGOTTEN_AT_ONCE):
            query = (
                "SELECT extract, is_spam, vote FROM examples WHERE layer = ? AND identity IN ({})"
            )
            examples = [
                Taught(extracts.unpack(extract), bool(is_spam), vote=vote)
                for extract, is_spam, vote in self._select(query, some)
            ]
            steps = {
                (example, cause): Step(Taught(extracts.unpack(extract), bool(spam)), cause, amount)
                for column in ("example", "cause")
                for example, cause, amount, spam, extract in self._select(
                    _STEPS.format(column), some
                )
            }
            self._lesson.forget(examples, list(steps.values()))
            self._database.executemany(
                "DELETE FROM steps WHERE layer = ? AND example = ? AND cause = ?",
                [(self._layer, *key) for key in steps],
            )
            self._database.executemany(
                "DELETE FROM examples WHERE layer = ? AND identity = ?",
                [(self._layer, identity) for identity in some],
            )

    def make_room(self, room: int, limit: int) -> int:
        """Forget the oldest examples, corrections last. Returns how many had to go."""
        held = int((self.known.layer.counts + self._lesson.change.counts).sum())
        excess = held + room - limit
        oldest: list[bytes] = []
        for vote in ("vote = 0", "vote <> 0") if excess > 0 else ():
            rows = self._database.execute(
                f"SELECT identity FROM examples WHERE layer = ? AND {vote} "
                "ORDER BY revision, identity LIMIT ?",
                [self._layer, excess - len(oldest)],
            )
            oldest += [identity for (identity,) in rows]
        self.forget(oldest)
        return len(oldest)

    def set_rule(self, sender: str, action: Action | None) -> None:
        rule = [self._layer, sender]
        self._database.execute("DELETE FROM rules WHERE layer = ? AND sender = ?", rule)
        if action:
            self._database.execute("INSERT INTO rules VALUES (?, ?, ?)", [*rule, action])

    def finish(self, fold: bool = False) -> None:
        change = self._lesson.change
        self.known = store_revision(self._database, self._layer, self.known, change, fold)

    def erase(self) -> Counted:
        erased = Counted(int(self.known.layer.counts.sum()), len(self.known.rules))
        delete_layer(self._database, self._layer)
        self.known = NOTHING
        return erased

    def _insert(self, examples: Sequence[tuple[Taught, bool, int, int]], steps: list[Step]) -> None:
        packed = extracts.pack_all(example[0].message for example in examples)
        self._database.executemany(
            "INSERT INTO examples VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (self._layer, each.identity, int(each.is_spam), each.vote, int(hard), *when, kept)
                for (each, hard, *when), kept in zip(examples, packed, strict=True)
            ),
        )
        self._database.executemany(
            "INSERT INTO steps VALUES (?, ?, ?, ?)",
            [(self._layer, step.example.identity, step.cause, step.amount) for step in steps],
        )

    def _recall(self, new: Taught, count: int) -> list[Taught]:
        """Identities are random, so those that follow the new example's are a fair sample."""
        recalled = []
        for is_spam in (False, True):
            rows: list[Any] = []
            for side in (">", "<"):
                wanted = [self._layer, int(is_spam), new.identity, count - len(rows)]
                rows += self._database.execute(_RECALL.format(side), wanted) if wanted[-1] else ()
            recalled += [
                Taught(extracts.unpack(extract), is_spam, identity, int(amount), vote)
                for identity, extract, vote, amount in rows
            ]
        return recalled

    def _select(self, query: str, identities: Collection[bytes]) -> Iterator[Any]:
        for some in in_groups(identities, _IDENTITIES_AT_ONCE):
            marks = ", ".join("?" * len(some))
            yield from self._database.execute(query.format(marks), [self._layer, *some])
