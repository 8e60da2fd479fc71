"""The layers that are in memory, within a budget: those that have been idle longest leave."""

import threading
from collections import OrderedDict
from collections.abc import Mapping, Sequence

from despam.store.database import Database, Transaction
from despam.store.names import SITE
from despam.store.revisions import NOTHING, Known, caught_up

MAX_BYTES_IN_MEMORY = 140_000_000

_BYTES_PER_LAYER, _BYTES_PER_RULE = 2000, 200


class Layers:
    """Asks the database at every check, which costs microseconds when that is a local file."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._by_use: OrderedDict[str, Known] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()  # Never held during I/O.

    def current(self, names: Sequence[str]) -> list[Known]:
        # What is loaded is taken first, so that it cannot be newer than the database's view.
        loaded = {name: self.loaded(name) for name in names}
        with self._database.reading(is_urgent=True) as database:
            return self._catch_up(database, loaded)

    def loaded(self, name: str) -> Known:
        with self._lock:
            if name in self._by_use:
                self._by_use.move_to_end(name)
            return self._by_use.get(name, NOTHING)

    def locked(self, database: Transaction, name: str) -> Known:
        """The layer, as the transaction that has locked it sees it."""
        return self._catch_up(database, {name: self.loaded(name)})[0]

    def keep(self, name: str, known: Known, instead_of: Known | None = None) -> None:
        """A slow reader says what it set out to replace, lest it undo a writer's newer layer."""
        with self._lock:
            loaded = self._by_use.get(name, NOTHING)
            if instead_of is None or instead_of is loaded:
                self._bytes += _cost(known) - _cost(loaded)
                self._by_use[name] = known
                if known is NOTHING:
                    del self._by_use[name]
                self._make_room()

    def must_fetch(self, name: str) -> bool:
        """Whether the layer has yet to come across a network, so that `current` may wait."""
        return False

    def reload(self) -> None:
        """Take in at once what this process has written to many layers."""

    def refuse_if_down(self) -> None:
        """Raise at once if the database is known not to answer."""

    def close(self) -> None:
        self._database.close()

    def _catch_up(self, database: Transaction | None, loaded: Mapping[str, Known]) -> list[Known]:
        current = []
        for name, old in loaded.items():
            current.append(new := caught_up(database, name, old))
            if new is not old:
                self.keep(name, new, instead_of=old)
        return current

    def _make_room(self) -> None:
        while self._bytes > MAX_BYTES_IN_MEMORY:
            if (idlest := next((name for name in self._by_use if name != SITE), None)) is None:
                return
            self._bytes -= _cost(self._by_use.pop(idlest))


class PrivateLayers(Layers):
    """When no other process can write, all layers stay loaded and a check asks nothing."""

    def current(self, names: Sequence[str]) -> list[Known]:
        return list(map(self.loaded, names))

    def reload(self) -> None:
        with self._database.reading() as database:
            rows = list(database.execute("SELECT layer FROM layers")) if database else []
            self._catch_up(database, {name: self.loaded(name) for (name,) in rows})

    def _make_room(self) -> None:
        pass


def _cost(known: Known) -> int:
    if known is NOTHING:
        return 0
    return _BYTES_PER_LAYER + known.layer.nbytes + _BYTES_PER_RULE * len(known.rules)
