"""A Dask cluster as an executor. The scheduler itself reruns the tasks of a lost worker."""

import logging
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin
from distributed.client import ClosedClientError
from distributed.comm.core import CommClosedError

from despam.bulk.remote import Parcel
from despam.errors import DespamError

CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # How long a cluster may take to start its first worker.

_WATCH_SECONDS = 0.2
_LOST = (CancelledError, ClosedClientError, CommClosedError)


class _Delivery(WorkerPlugin):
    """The scheduler keeps a plugin, and gives it to each worker, even to one that joins later."""

    def __init__(self, parcel: Parcel) -> None:
        self._parcel = parcel

    def setup(self, worker: Any) -> None:
        self._parcel.receive()

    def teardown(self, worker: Any) -> None:
        self._parcel.discard()


class _WatchedExecutor(Executor):
    """Dask's own would wait for ever on a task submitted just as the scheduler was lost."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._executor: Executor = client.get_executor(pure=False)
        self._pending: set[Future[Any]] = set()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future = self._executor.submit(fn, *args, **kwargs)
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        if self._client.status != "running":
            raise CancelledError
        return future

    def _watch(self) -> None:
        while self._client.status == "running":
            time.sleep(_WATCH_SECONDS)
        for future in self._pending.copy():
            with suppress(InvalidStateError):
                future.set_exception(CancelledError())


@contextmanager
def connect(address: str, parcel: Parcel | None) -> Iterator[tuple[Executor, int]]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # Its tracebacks repeat our errors.
    warnings.filterwarnings("ignore", "Sending large graph")
    with _client(address) as client:
        try:
            _wait_for_a_worker(client, address)
            if parcel:
                client.register_plugin(_Delivery(parcel), name=parcel.key)
            yield _WatchedExecutor(client), sum(client.nthreads().values()) or 1
        except KilledWorker as error:
            raise DespamError(
                "one task killed worker after worker; see their logs, or give them more memory"
            ) from error
        except ModuleNotFoundError as error:
            raise DespamError(
                f"the cluster lacks {error.name}; on each machine, run: pip install '.[cluster]'"
            ) from error
        except _LOST as error:
            raise DespamError(f"lost the Dask scheduler at {address}; run this again") from error
        finally:
            if parcel and client.status == "running":
                with suppress(OSError, ValueError, *_LOST):  # The run's own error matters more.
                    client.unregister_worker_plugin(parcel.key)


def _client(address: str) -> Any:
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise DespamError(
            f"cannot use a Dask scheduler at {address} ({str(error).partition(chr(10))[0]}); "
            "give the address that 'dask scheduler' prints"
        ) from error


def _wait_for_a_worker(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, WORKER_SECONDS)
    except TimeoutError as error:
        raise DespamError(
            f"the cluster has no workers; start some with: dask worker {address}"
        ) from error
