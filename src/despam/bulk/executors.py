"""The two executors: a pool of processes, and a Dask cluster's."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager

from despam.bulk.remote import Parcel
from despam.errors import DespamError
from despam.extras import needs_extra

_MAX_ON_WINDOWS = 61


def open_executor(
    jobs: int, cluster: str | None, parcel: Parcel | None = None
) -> AbstractContextManager[tuple[Executor, int]]:
    """An executor whose workers all have the parcel, and how many tasks they run at once."""
    if not cluster:
        return _pool(min(jobs, _MAX_ON_WINDOWS) if os.name == "nt" else jobs, parcel)
    with needs_extra("cluster"):
        from despam.bulk.cluster import connect
    return connect(cluster, parcel)


@contextmanager
def _pool(jobs: int, parcel: Parcel | None) -> Iterator[tuple[Executor, int]]:
    # A large argument would have each start wait for its worker, and for ever if that one died.
    context, pickled = multiprocessing.get_context("spawn"), pickle.dumps(parcel)
    shared = context.RawArray("c", len(pickled))
    shared.raw = pickled
    pool = ProcessPoolExecutor(jobs, context, _start, (shared,))
    try:
        yield pool, jobs
    except BaseException as error:
        # As it breaks, a pool raises other errors than BrokenProcessPool too.
        is_broken = isinstance(error, Exception) and bool(pool._broken)
        # A task may take minutes, and nobody wants its result now.
        for process in list(pool._processes.values()):
            process.terminate()
        if is_broken:
            raise DespamError(
                "a worker process was killed, perhaps for lack of memory; try fewer with --jobs"
            ) from error
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start(pickled_parcel: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # The other cores have their own processes.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if parcel := pickle.loads(pickled_parcel):
        parcel.receive()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
