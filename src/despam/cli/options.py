"""Options that mean the same wherever they appear."""

from pathlib import Path

import click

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
