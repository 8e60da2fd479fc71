"""The servers' log, on stderr. It holds no message text."""

import logging
import traceback

from despam.errors import DespamError

log = logging.getLogger("despam")


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")


def log_failure(doing: str, error: BaseException) -> None:
    if isinstance(error, DespamError):
        log.error("%s: %s", doing, error)
    else:  # What another error says may quote the message, so only its kind and place are given.
        place = "".join(traceback.format_tb(error.__traceback__)).rstrip()
        log.error("%s: %s\n%s", doing, type(error).__name__, place)
