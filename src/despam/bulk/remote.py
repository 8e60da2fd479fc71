"""Runs work in other processes through any executor, with the judge sent ahead, once."""

import math
import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import TYPE_CHECKING, Any

from despam.errors import DespamError

if TYPE_CHECKING:
    from despam.judge import Judge

_MAX_WAITING = 8  # Tasks held ready beyond one for each worker, so that none has to wait.
_PROBES: list[str | bytes] = [
    "You have won a prize, call now",
    b"Subject: Lunch\n\nSee you at noon.\n",
]

_opening = threading.Lock()
_received: dict[str, "Parcel"] = {}  # By key, since a Dask worker may serve several runs at once.


class Parcel:
    """A judge on its way to the workers. The first task opens it, and so can report a fault."""

    def __init__(self, judge: "Judge") -> None:
        self.key = f"despam-{os.urandom(8).hex()}"
        self._pickled = pickle.dumps(judge, pickle.HIGHEST_PROTOCOL)
        self._scores = _probe(judge)
        self._judge: Judge | None = None

    def receive(self) -> None:
        _received[self.key] = self

    def discard(self) -> None:
        _received.pop(self.key, None)

    def judge(self) -> "Judge":
        with _opening:
            if self._judge is None:
                self._judge, self._pickled = self._opened(), b""
            return self._judge

    def _opened(self) -> "Judge":
        judge: Judge = pickle.loads(self._pickled)
        # The code and the starter are the worker's own, and may be another release's.
        for own, sent in zip(_probe(judge), self._scores, strict=True):
            if not math.isclose(own, sent, abs_tol=1e-3):
                raise DespamError("a worker gives other scores; install this same despam on all")
        return judge


def in_order(
    executor: Executor,
    parcel: Parcel,
    work: Callable[["Judge", Any], Any],
    tasks: Iterable[Any],
    workers: int | None,
) -> Iterator[Any]:
    """Like `executor.map`, but takes only as many tasks as keep the `workers` busy."""
    most = math.inf if workers is None else workers + min(workers + 1, _MAX_WAITING)
    pending: deque[Future[Any]] = deque()
    for task in tasks:
        # Dask would search a task's every cell for its own kinds of object, but leaves bytes alone.
        pickled = pickle.dumps((parcel.key, work, task), pickle.HIGHEST_PROTOCOL)
        pending.append(executor.submit(despam_check, pickled))
        while pending and (len(pending) >= most or pending[0].done()):
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def despam_check(pickled: bytes) -> Any:
    """Named for Dask's dashboard and logs."""
    key, work, task = pickle.loads(pickled)
    return work(_received[key].judge(), task)


def _probe(judge: "Judge") -> list[float]:
    return [verdict.score for verdict in judge.verdicts(list(map(judge.read, _PROBES)))]
