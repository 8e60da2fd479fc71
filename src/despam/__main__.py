"""Starts the `despam` command."""

import gc


def run() -> None:
    # Looking for cycles among the modules, as they load and again at exit, costs a one-mail
    # command a tenth of its time.
    gc.set_threshold(100_000)
    from despam.cli import main

    try:
        main(prog_name="despam")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
