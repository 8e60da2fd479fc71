"""Starts the `despam` command."""

import gc
import io
import sys


def run() -> None:
    # Looking for cycles among the modules, as they load and again at exit, costs a one-mail
    # command a tenth of its time.
    gc.set_threshold(100_000)
    from despam.cli import main

    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows gives a pipe or a file a code page that lacks most of the world's letters.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    try:
        main(prog_name="despam")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
