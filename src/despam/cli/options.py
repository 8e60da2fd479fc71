"""Options that mean the same wherever they appear."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from despam.spam_filter import SpamFilter

store_option = click.option(
    "--store",
    metavar="PATH|URL",
    help="Where lessons are kept. Default: $DESPAM_STORE, else your data directory.",
)
user_option = click.option(
    "--user",
    metavar="NAME",
    envvar="DESPAM_USER",
    help="Use this user's lessons. Without it, lessons are the site's and apply to everyone.",
)
model_option = click.option(
    "--model",
    type=click.Path(path_type=Path),
    envvar="DESPAM_MODEL",
    help="Use a model file from 'despam train' in place of the starter and the store.",
)
starter_option = click.option(
    "--starter/--no-starter",
    default=True,
    envvar="DESPAM_STARTER",
    help="Whether to add the trained model that ships with despam to what was taught.",
)
trust_option = click.option(
    "--trust-server",
    "trusted_servers",
    metavar="NAME",
    multiple=True,
    envvar="DESPAM_TRUST_SERVER",
    help="Believe the Authentication-Results of this server, such as mx.google.com.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, an object a line.")

Command = TypeVar("Command", bound=Callable[..., Any])


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """One decorator for several options, which keep their order in the help."""
    return lambda command: reduce(lambda done, option: option(done), reversed(options), command)


# These reach a command under the names that SpamFilter takes.
store_options = together(store_option, user_option)
filter_options = together(store_options, model_option, starter_option, trust_option)


def open_filter(options: dict[str, Any]) -> "SpamFilter":
    """Take the filter's own options out of a command's, and close it when the command ends."""
    from despam.spam_filter import SpamFilter  # NumPy is slow to import, and --help needs none.

    names = options.keys() & {"store", "user", "model", "starter", "trusted_servers"}
    spam_filter = SpamFilter(**{name: options.pop(name) for name in names})
    return click.get_current_context().with_resource(spam_filter)
