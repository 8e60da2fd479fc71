"""`despam status`, `despam export` and `despam import`"""

import sys
from pathlib import Path
from typing import Any, BinaryIO

import click

from despam.cli.options import json_option, open_filter, store_option, store_options
from despam.cli.terminal import json_line, printable, say, with_progress
from despam.errors import DespamError
from despam.files import OWNER_ONLY, replacing


@click.command()
@json_option
@store_options
def status(as_json: bool, **options: Any) -> None:
    """Show where the store is and what it knows."""
    found = open_filter(options).status()
    if as_json:
        click.echo(json_line(found._asdict()))
        return
    size = f"{found.bytes / 1e6:,.1f} MB" if found.exists else "not made yet; see 'despam learn'"
    lines = {
        "store": f"{found.store} ({size})",
        "lessons of": found.user or "the site, which apply to everyone",
        "examples": f"{found.spam:,} spam and {found.ham:,} ham",
        "corrections": f"{found.corrections:,} of those",
        "limit": f"{found.limit:,} examples; the oldest go first, and corrections last",
        "rules": f"{found.rules:,}",
        "users": f"{found.users:,}",
    }
    for name, value in lines.items():
        click.echo(f"{click.style(f'{name:<12}', dim=True)} {printable(value)}")


@click.command()
@click.argument("file", default="-", type=click.Path(dir_okay=False, allow_dash=True))
@store_option
def export(file: str, **options: Any) -> None:
    """Write the whole store to FILE, or to stdout. It holds the text of private messages."""
    from despam.store.transfer import export_lines

    store = open_filter(options).store
    location = store.database.location
    if Path(file).resolve() == Path(location).resolve():
        raise DespamError(f"{file} is the store itself; name another file")
    lines = with_progress(export_lines(store), "Exporting")
    if file == "-":
        sys.stdout.buffer.writelines(lines)
        return
    with replacing(Path(file), OWNER_ONLY) as draft, draft.open("wb") as written:
        written.writelines(lines)
    say(f"Exported {location} to {file}")


@click.command("import")
@click.argument("file", default="-", type=click.File("rb"))
@click.option("--replace", is_flag=True, help="Overwrite the lessons of those who are in both.")
@store_option
def import_store(file: BinaryIO, replace: bool, **options: Any) -> None:
    """Read an export from FILE, or from stdin, into the store."""
    from despam.store.transfer import import_lines

    store = open_filter(options).store
    imported = import_lines(store, with_progress(file, "Importing"), replace)
    summary = f"Imported {imported.examples:,} examples and {imported.rules:,} rules"
    click.echo(printable(f"{summary} into {store.database.location}"))
