"""Reads a postgresql:// URL, in such a way that no part of its password is ever shown."""

import re
from contextlib import suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from despam.errors import StoreError

# With a bare @ or / in a password, libpq takes the rest for the host or the database.
_STRAY_AT_SIGN = re.compile(r"[@/].*@", re.DOTALL)


def read_url(url: str) -> dict[str, Any]:
    """The URL as libpq's parameters."""
    with suppress(psycopg.Error, UnicodeError):  # Their messages quote the URL.
        parameters = conninfo_to_dict(url)
        has_ports = re.fullmatch(r"[\d,]*", str(parameters.get("port", "")))
        if has_ports and not _STRAY_AT_SIGN.search(url.partition("://")[2]):
            return parameters
    raise StoreError(
        "the store's URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE; "
        "in a name or a password, write @ as %40, / as %2F, & as %26 and % as %25"
    )


def shown_url(parameters: dict[str, Any]) -> str:
    parts = {"user": "{}@", "host": "{}", "port": ":{}", "dbname": "/{}"}
    given = (form.format(parameters[name]) for name, form in parts.items() if name in parameters)
    return "postgresql://" + "".join(given)
