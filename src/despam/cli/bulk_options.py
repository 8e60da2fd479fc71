"""The options that say who does the work of `check` and `evaluate`."""

from functools import partial

import click


def _address(_: click.Context, __: click.Parameter, address: str | None) -> str | None:
    if address is not None and not address.strip():
        raise click.UsageError("--cluster needs an address, such as tcp://127.0.0.1:8786")
    return address


jobs_option = partial(click.option, "--jobs", metavar="N", type=click.IntRange(1, 1024))
cluster_option = click.option(
    "--cluster",
    metavar="ADDRESS",
    callback=_address,
    help="Work on the Dask cluster whose scheduler is at this address.",
)


def require_one_place(jobs: int | None, cluster: str | None) -> None:
    if jobs and cluster:
        raise click.UsageError("--jobs counts processes here, so cannot go with --cluster")
