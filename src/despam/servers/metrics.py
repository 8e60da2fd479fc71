"""Prometheus metrics. Each worker counts in a file, in a folder that the supervisor names."""

from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from despam.verdict import VerdictLabel

_verdicts = Counter("despam_verdicts", "Messages checked.", ["label"])
VERDICTS = {label: _verdicts.labels(label) for label in get_args(VerdictLabel)}
LESSONS = Counter("despam_lessons", "Examples learned or forgotten.", ["kind"])
FAILURES = Counter("despam_failures", "Requests that failed inside the filter.", ["entrance"])
DROPPED = Counter("despam_dropped_connections", "Connections cut off.", ["entrance", "reason"])
CHECK_SECONDS = Histogram(
    "despam_check_seconds",
    "Time to check the messages that arrived together.",
    buckets=(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 1),
)


def of_all_workers() -> bytes:
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
