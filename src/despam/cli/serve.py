"""`despam serve`"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from despam.cli.options import Command, filter_options
from despam.cli.terminal import say
from despam.errors import DespamError
from despam.extras import needs_extra


def _option(name: str, *names: str, **details: Any) -> Callable[[Command], Command]:
    variable = "DESPAM_" + name.removeprefix("--").replace("-", "_").upper()
    return click.option(name, *names, envvar=variable, **details)


@click.command()
@_option("--http", metavar="ADDRESS", help="Serve the API and the web page here.")
@_option("--spamd", metavar="ADDRESS", help="Answer spamc, Exim and other spamd clients here.")
@_option("--milter", metavar="ADDRESS", help="Tag mail for Postfix here.")
@_option("--workers", type=click.IntRange(1, 256), default=1, help="Processes. Default: 1.")
@_option("--token", metavar="TOKEN", help="The site's token for HTTP. Prefer $DESPAM_TOKEN.")
@_option(
    "--token-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Tokens, one a line: TOKEN for the site's, or TOKEN USER for a user's.",
)
@_option(
    "--allow-network",
    "networks",
    metavar="CIDR",
    multiple=True,
    help="Let this network use spamd and milter, such as 192.0.2.0/24. Repeatable.",
)
@_option("--allow-tell", is_flag=True, help="Let spamd clients teach, as any user they name.")
@_option(
    "--reject-above",
    metavar="PROBABILITY",
    type=click.FloatRange(0.5, 1, max_open=True),
    help="Have the milter reject spam above this probability, such as 0.999.",
)
@_option("--socket-group", metavar="NAME", help="The group that may open the Unix sockets.")
@filter_options
def serve(**options: Any) -> None:
    """Serve HTTP and a web page, spamd and milter, from one store.

    An ADDRESS is HOST:PORT or the path of a Unix socket. With none, HTTP is served on
    127.0.0.1:8725. Each option can also be a variable: --allow-tell is DESPAM_ALLOW_TELL.
    """
    if os.name != "posix":
        raise DespamError("serve needs Linux or another Unix; on Windows, run it in WSL")
    from despam.servers.settings import read_settings
    from despam.servers.supervisor import Supervisor

    settings = read_settings(**options)
    with needs_extra("server"), Supervisor(settings) as supervisor:
        if found := supervisor.status:
            taught = f"{found.spam:,} spam and {found.ham:,} ham of {found.user or 'the site'}"
            say(f"Store: {found.store} ({taught if found.exists else 'not made yet'})")
        for entrance, address in supervisor.addresses.items():
            say(f"Serving {entrance} on {address}")
        if token := settings.made_token:
            address = supervisor.addresses["http"]
            say(f"Token: {token}" if address.path else f"Open http://{address}/#token={token}")
        supervisor.run()
