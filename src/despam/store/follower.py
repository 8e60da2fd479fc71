"""Follows a database across a network from a thread, so that checks make no round trip.

It compares states, and reads no log of events: neither the order of commits nor an outage can make
it miss a lesson.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from despam.errors import StoreError
from despam.store.database import Database, Transaction
from despam.store.layers import Layers
from despam.store.names import SITE
from despam.store.revisions import NOTHING, Known

_SECONDS_BETWEEN_POLLS = 0.4


class FollowedLayers(Layers):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._stamps: dict[str, int] | None = None  # Of every layer, loaded or not.
        self._failure: StoreError | None = None  # Until the next poll that succeeds.
        self._follower = threading.Thread()
        self._is_closed = threading.Event()
        self._starting = threading.Lock()

    def current(self, names: Sequence[str]) -> list[Known]:
        if self._stamps is None or not self._follower.is_alive():  # A fork leaves it behind.
            self._start()
        return list(map(self._current, names))

    def must_fetch(self, name: str) -> bool:
        return name in (self._stamps or ()) and self.loaded(name) is NOTHING

    def reload(self) -> None:
        if self._stamps is not None:
            self._poll()

    def refuse_if_down(self) -> None:
        if (failure := self._failure) and self._follower.is_alive():
            raise type(failure)(*failure.args)

    def close(self) -> None:
        self._is_closed.set()
        super().close()

    def _current(self, name: str) -> Known:
        known, stamps = self.loaded(name), self._stamps
        if known is not NOTHING or (stamps is not None and name not in stamps):
            return known
        # The site's verdict would ignore this user's rules and corrections, and could lose mail.
        self.refuse_if_down()
        with self._reading() as database:
            return self._catch_up(database, {name: NOTHING})[0]

    def _start(self) -> None:
        with self._starting:
            if not self._follower.is_alive():
                self._is_closed.clear()
                self._poll()
                self._follower = threading.Thread(target=self._follow, name="store", daemon=True)
                self._follower.start()

    def _follow(self) -> None:
        while not self._is_closed.wait(_SECONDS_BETWEEN_POLLS):
            self._poll()
        self._database.close()

    def _poll(self) -> None:
        with self._lock:
            loaded = {SITE: NOTHING, **self._by_use}
        with suppress(StoreError), self._reading() as database:
            stamps = _stamps(database, self._stamps or {}) if database else {}
            for name, known in loaded.items():
                if known.stamp != stamps.get(name, 0):
                    self._catch_up(database, {name: known})
            self._stamps, self._failure = stamps, None

    @contextmanager
    def _reading(self) -> Iterator[Transaction | None]:
        try:
            with self._database.reading(is_urgent=True) as database:
                yield database
        except StoreError as failure:
            self._failure = failure
            raise


def _stamps(database: Transaction, earlier: dict[str, int]) -> dict[str, int]:
    """Stamps are random, so their sum shows whether any has changed."""
    [(total,)] = database.execute("SELECT coalesce(sum(stamp), 0) FROM layers")
    if total == sum(earlier.values()):
        return earlier
    return dict(database.execute("SELECT layer, stamp FROM layers"))
