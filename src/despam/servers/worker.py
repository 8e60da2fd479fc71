"""One process, which answers on every socket with a filter of its own."""

import asyncio
import gc
import resource
import signal
import socket
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection

from despam.errors import DespamError
from despam.servers.log import start_logging
from despam.servers.settings import Settings
from despam.store.records import Status

Report = Exception | Status | None  # What prevents serving, or else the store, if one is used.

_OPEN_FILES = 8192  # The usual 1,024 would run out before the limit on connections is reached.


def run_worker(settings: Settings, listeners: dict[str, socket.socket], pipe: Connection) -> None:
    """Send a report, once serving or unable to. Stop when the pipe closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the supervisor too.
    start_logging()
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(_OPEN_FILES, hard)), hard))
    try:
        import uvloop

        uvloop.run(_serve(settings, listeners, pipe))
    except (DespamError, ModuleNotFoundError, OSError) as failure:
        with suppress(OSError):
            pipe.send(failure)


async def _serve(settings: Settings, listeners: dict[str, socket.socket], pipe: Connection) -> None:
    # The supervisor imports this module too, and needs none of these.
    from despam.servers.service import Service
    from despam.spam_filter import SpamFilter

    loop, stopped = asyncio.get_running_loop(), asyncio.Event()

    def stop() -> None:
        loop.remove_reader(pipe.fileno())
        stopped.set()

    loop.add_signal_handler(signal.SIGTERM, stop)
    loop.add_reader(pipe.fileno(), stop)
    with SpamFilter(**settings.filter_options) as spam_filter, Service(spam_filter) as service:
        spam_filter.check_many(["", b""])  # Loads the model, and finds a store that is at fault.
        status = None if settings.filter_options["model"] else spam_filter.status()
        entrances = [
            import_module(f"despam.servers.{name}").entrance(service, settings)
            for name in listeners
        ]
        for entrance, listener in zip(entrances, listeners.values(), strict=True):
            await entrance.open(listener)
        gc.freeze()  # Or each full collection would walk every module, while clients wait.
        pipe.send(status)
        await stopped.wait()
        await asyncio.gather(*(entrance.close() for entrance in entrances))
