"""Decides who does the work, and hands their results back in order."""

import os
from collections.abc import Callable, Generator, Iterable
from itertools import chain
from time import process_time
from typing import TYPE_CHECKING, NamedTuple, TypeVar

if TYPE_CHECKING:
    from despam.judge import Judge

Task = TypeVar("Task")
Result = TypeVar("Result")

ALONE_SECONDS = 0.5  # Less work than this does not repay the start of other processes.


class Workers(NamedTuple):
    """A Dask scheduler's address, or else at most `jobs` processes: by default, one a core."""

    judge: "Judge"
    jobs: int | None = None
    cluster: str | None = None

    def map(
        self, work: Callable[["Judge", Task], Result], tasks: Iterable[Task], are_long: bool = False
    ) -> Generator[Result, None, None]:
        """The result of `work(judge, task)` for each task.

        Tasks that `are_long`, though they and their results are small, all go out at once.
        """
        tasks, jobs = iter(tasks), self.jobs or cores()
        if not self.cluster:
            spent = ALONE_SECONDS if are_long else 0.0
            for task in tasks:
                if jobs > 1 and spent >= ALONE_SECONDS:
                    tasks = chain([task], tasks)
                    break
                start = process_time()
                result = work(self.judge, task)
                spent += process_time() - start
                yield result
            else:
                return
        from despam.bulk.executors import open_executor
        from despam.bulk.remote import Parcel, in_order

        parcel = Parcel(self.judge)
        with open_executor(jobs, self.cluster, parcel) as (executor, size):
            yield from in_order(executor, parcel, work, tasks, None if are_long else size)


def cores() -> int:
    """The cores that this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
