"""`despam imap`"""

from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from despam.cli.options import filter_options, json_option, open_filter
from despam.cli.terminal import json_line, printable, say, with_progress
from despam.cli.verdicts import clue_lines
from despam.extras import needs_extra

if TYPE_CHECKING:
    from despam.imap.output import Filing


@click.command()
@click.argument("url")
@click.option("--once", is_flag=True, help="Make one pass and end, for cron.")
@click.option("--dry-run", is_flag=True, help="List what one pass would move, and change nothing.")
@click.option("--undo", is_flag=True, help="Put the last run's moves back in the inbox.")
@click.option(
    "--runs", type=click.IntRange(1, 10**6), metavar="N", help="Have --undo reach back N runs."
)
@click.option("--explain", is_flag=True, help="Show the clues behind each move.")
@click.option("--junk", metavar="FOLDER", help="Where spam goes. Default: the server's Junk.")
@click.option(
    "--archive",
    "archives",
    metavar="FOLDER",
    multiple=True,
    help="A folder of wanted mail to learn from. Repeatable. Default: the server's Archive.",
)
@click.option("--password-command", metavar="COMMAND", help="A command that prints the password.")
@click.option("--token-command", metavar="COMMAND", help="One that prints a token for XOAUTH2.")
@click.option(
    "--interval",
    type=click.FloatRange(0.1, 25 * 60),  # A server may end an IDLE after 29 minutes.
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How often to look, when the server announces nothing.",
)
@json_option
@filter_options
def imap(
    url: str,
    once: bool,
    dry_run: bool,
    undo: bool,
    runs: int | None,
    explain: bool,
    junk: str | None,
    archives: tuple[str, ...],
    password_command: str | None,
    token_command: str | None,
    interval: float,
    as_json: bool,
    **options: Any,
) -> None:
    """Keep a mailbox clean: learn from it, and move unread spam to Junk.

    URL is imaps://USER@HOST, as in imaps://me@example.org@imap.example.org, or imap:// for
    STARTTLS. The password comes from --password-command, $DESPAM_IMAP_PASSWORD or a prompt.
    """
    with needs_extra("imap"):
        from despam.imap.account import Account, find_credentials
        from despam.imap.output import Output
        from despam.imap.run import Settings, run

    if password_command and token_command:
        raise click.UsageError("Give --password-command or --token-command, not both.")
    if runs and not undo:
        raise click.UsageError("--runs goes with --undo.")
    account = Account.from_url(url)
    is_frozen = options["model"] is not None
    run(
        account,
        find_credentials(account, password_command, token_command),
        open_filter(options),
        Settings(once, dry_run, runs or int(undo), explain, junk, archives, interval, is_frozen),
        Output(say, _print_json if as_json else _print_line, with_progress),
    )


def _print_line(filing: "Filing") -> None:
    probability = "" if filing.probability is None else f"  {filing.probability:.3f}"
    line = f"{datetime.now():%F %T}  {filing.action} to {filing.folder}{probability}"
    click.echo(printable(f"{line}  {filing.sender}  {filing.subject}"))
    if filing.explanation:
        click.echo(clue_lines(filing.explanation))


def _print_json(filing: "Filing") -> None:
    time = datetime.now().astimezone().isoformat(timespec="seconds")
    record = {"time": time, **filing._asdict()}
    if explanation := record.pop("explanation"):
        record |= explanation.clues_as_dict()
    click.echo(json_line(record))
