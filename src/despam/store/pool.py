"""Idle connections, so that no thread waits for another's."""

import os
from typing import Generic, Protocol, TypeVar

_MOST_IDLE = 8


class _Closable(Protocol):
    def close(self) -> None: ...


Connection = TypeVar("Connection", bound=_Closable)


class Pool(Generic[Connection]):
    def __init__(self) -> None:
        self._idle_by_process: dict[int, list[Connection]] = {}

    def take(self) -> Connection | None:
        try:
            return self._idle().pop()
        except IndexError:
            return None

    def put(self, connection: Connection) -> None:
        if len(idle := self._idle()) < _MOST_IDLE:
            idle.append(connection)
        else:
            connection.close()

    def close(self) -> None:
        while connection := self.take():
            connection.close()

    def _idle(self) -> list[Connection]:
        """A forked process must neither use nor close its parent's connections."""
        return self._idle_by_process.setdefault(os.getpid(), [])
