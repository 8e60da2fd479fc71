"""Opens the sockets, and keeps workers running on them until it is told to stop."""

import fcntl
import multiprocessing
import os
import signal
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from tempfile import TemporaryDirectory
from typing import Self

from despam.errors import DespamError
from despam.servers.addresses import Address, listening
from despam.servers.limits import STOPPING_SECONDS
from despam.servers.log import log, start_logging
from despam.servers.settings import Settings
from despam.servers.worker import Report, run_worker
from despam.store.records import Status

_SHORTEST_LIFE_SECONDS = 1  # A worker that cannot start is not tried again faster than this.


class Supervisor:
    """Entering returns once every worker is ready; leaving, once every worker has finished."""

    def __init__(self, settings: Settings) -> None:
        self.status: Status | None = None  # Of the store at the start, if one is used.
        self._settings = settings
        self._listeners: dict[str, socket.socket] = {}
        # A worker reports on its pipe, and stops when the pipe closes: even if we are killed.
        self._workers: dict[Connection, BaseProcess] = {}
        self._started_at = 0.0

    def __enter__(self) -> Self:
        start_logging()
        with ExitStack() as stack:
            self._alarm, ringer = map(stack.enter_context, socket.socketpair())
            for stop in (signal.SIGTERM, signal.SIGINT):
                earlier = signal.signal(stop, lambda *_: ringer.send(b"!"))
                stack.callback(signal.signal, stop, earlier)
            self._metrics_folder = stack.enter_context(_lasting_folder())
            for entrance, address in self._settings.addresses.items():
                opening = listening(address, self._settings.socket_group)
                self._listeners[entrance] = stack.enter_context(opening)
            stack.callback(self._stop_workers)
            for pipe in [self._start_worker() for _ in range(self._settings.workers)]:
                if isinstance(report := _first_report(pipe), Exception):
                    raise report
                self.status = report
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def addresses(self) -> dict[str, Address]:
        """As in the settings, but with the port that the system chose for port 0."""
        return {
            name: each if each.path else each._replace(port=self._listeners[name].getsockname()[1])
            for name, each in self._settings.addresses.items()
        }

    def run(self) -> None:
        while self._alarm not in (ready := wait([self._alarm, *self._workers])):
            for pipe in [pipe for pipe in self._workers if pipe in ready]:
                try:
                    if isinstance(report := pipe.recv(), Exception):
                        log.error("a worker could not start: %s", report)
                except (EOFError, OSError):
                    self._replace_worker(pipe)

    def _start_worker(self) -> Connection:
        # Workers are the parallelism: NumPy's own threads would only take memory.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = self._metrics_folder
        ours, theirs = multiprocessing.Pipe()
        worker = multiprocessing.get_context("spawn").Process(
            target=run_worker, args=(self._settings, self._listeners, theirs)
        )
        with theirs:
            worker.start()
        self._workers[ours], self._started_at = worker, time.monotonic()
        return ours

    def _replace_worker(self, pipe: Connection) -> None:
        pipe.close()
        worker = self._workers.pop(pipe)
        worker.join()
        pause = self._started_at + _SHORTEST_LIFE_SECONDS - time.monotonic()
        if not wait([self._alarm], max(pause, 0)):
            log.warning("worker %s ended with code %s; replacing it", worker.pid, worker.exitcode)
            self._start_worker()

    def _stop_workers(self) -> None:
        for listener in self._listeners.values():
            listener.close()
        for pipe in self._workers:
            pipe.close()
        deadline = time.monotonic() + STOPPING_SECONDS + 1
        for worker in self._workers.values():
            worker.join(max(deadline - time.monotonic(), 0))
            worker.kill()


@contextmanager
def _lasting_folder() -> Iterator[str]:
    """A temporary folder, locked so that systemd does not clean it away after some days."""
    with TemporaryDirectory(prefix="despam-") as folder:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH)
            yield folder
        finally:
            os.close(descriptor)


def _first_report(pipe: Connection) -> Report:
    with suppress(EOFError):
        report: Report = pipe.recv()
        return report
    return DespamError("a worker ended as it started; its error is above")
