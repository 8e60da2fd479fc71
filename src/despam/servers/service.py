"""The filter, as an event loop can use it: quick checks in batches, and the rest in threads."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import Self, TypeVar

from despam.errors import StoreError
from despam.message import RawMessage
from despam.servers import metrics
from despam.servers.log import log_failure
from despam.spam_filter import SpamFilter
from despam.store import SITE
from despam.store.records import Learned
from despam.verdict import Label, Verdict

T = TypeVar("T")
_Waiting = tuple[RawMessage, asyncio.Future[Verdict]]

LARGEST_QUICK = 256 << 10  # Bytes that are read in a few milliseconds, so on the loop itself.
_FULL_BATCH = 32  # A larger one saves little, and keeps its first message waiting.


class Service:
    def __init__(self, spam_filter: SpamFilter) -> None:
        self.thresholds = spam_filter.thresholds
        self._filter = spam_filter
        self._loop = asyncio.get_running_loop()
        self._waiting: dict[str | None, list[_Waiting]] = {}
        # Lessons may wait for another writer, and nothing else may wait behind them.
        self._writer = ThreadPoolExecutor(1)
        self._readers = ThreadPoolExecutor(2)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._readers.shutdown(cancel_futures=True)
        self._writer.shutdown(cancel_futures=True)

    def filter_for(self, user: str | None) -> SpamFilter:
        return self._filter if user is None else self._filter.for_user(user)

    def in_thread(self, work: Callable[..., T], *arguments: object) -> Awaitable[T]:
        return self._loop.run_in_executor(self._readers, work, *arguments)

    def check(self, user: str | None, message: RawMessage) -> Awaitable[Verdict]:
        """Checks that arrive together are made together, which is much cheaper."""
        if len(message) > LARGEST_QUICK or self._must_fetch(user):
            return self.in_thread(lambda: self._counted_check(user, [message])[0])
        if not self._waiting:
            self._loop.call_soon(self._gather, 0)
        verdict = self._loop.create_future()
        self._waiting.setdefault(user, []).append((message, verdict))
        return verdict

    async def check_many(self, user: str | None, messages: Sequence[RawMessage]) -> list[Verdict]:
        return await self.in_thread(self._counted_check, user, messages)

    async def learn(self, user: str | None, examples: list[tuple[RawMessage, Label]]) -> Learned:
        learn_many = self.filter_for(user).learn_many
        learned = await self._loop.run_in_executor(self._writer, learn_many, examples)
        metrics.LESSONS.labels("spam").inc(learned.spam)
        metrics.LESSONS.labels("ham").inc(learned.ham)
        return learned

    async def forget(self, user: str | None, messages: Sequence[RawMessage]) -> int:
        return await self._forget(self.filter_for(user).forget_many, messages)

    async def forget_id(self, user: str | None, example_id: str) -> int:
        return await self._forget(self.filter_for(user).forget_ids, [example_id])

    def note_failure(self, entrance: str, error: Exception) -> None:
        metrics.FAILURES.labels(entrance).inc()
        log_failure(f"a request over {entrance} failed", error)

    async def _forget(self, forget: Callable[[T], int], examples: T) -> int:
        forgotten = await self._loop.run_in_executor(self._writer, forget, examples)
        metrics.LESSONS.labels("forgotten").inc(forgotten)
        return forgotten

    def _must_fetch(self, user: str | None) -> bool:
        return self._filter.store.layers.must_fetch(user or self._filter.user or SITE)

    def _gather(self, earlier_count: int) -> None:
        # The loop accepts one connection a turn, so wait for a turn that brings no new check.
        count = sum(map(len, self._waiting.values()))
        if earlier_count < count < _FULL_BATCH:
            self._loop.call_soon(self._gather, count)
            return
        by_user, self._waiting = self._waiting, {}
        for user, waiting in by_user.items():
            self._settle(user, [each for each in waiting if not each[1].cancelled()])

    def _settle(self, user: str | None, waiting: list[_Waiting]) -> None:
        try:
            verdicts = self._counted_check(user, [message for message, _ in waiting])
        except Exception as error:
            if len(waiting) == 1 or isinstance(error, StoreError):
                for _, future in waiting:
                    future.set_exception(error)
                return
            for each in waiting:  # A message that breaks the filter must fail alone.
                self._settle(user, [each])
        else:
            for (_, future), verdict in zip(waiting, verdicts, strict=True):
                future.set_result(verdict)

    def _counted_check(self, user: str | None, messages: Sequence[RawMessage]) -> list[Verdict]:
        start = perf_counter()
        verdicts = self.filter_for(user).check_many(messages)
        metrics.CHECK_SECONDS.observe(perf_counter() - start)
        for label, count in Counter(verdict.label for verdict in verdicts).items():
            metrics.VERDICTS[label].inc(count)
        return verdicts
