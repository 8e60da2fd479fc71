"""`despam filter`"""

import sys
from typing import Any

import click

from despam.cli import EXIT_TRY_LATER
from despam.cli.options import filter_options, open_filter
from despam.cli.terminal import say_error
from despam.headers import with_verdict, without_verdict


class _KeepsTheMail(click.Command):
    """A mail server bounces the mail on any failure but 75, even a mistyped option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            say_error(error.format_message())
            raise click.exceptions.Exit(EXIT_TRY_LATER) from error


@click.command("filter", cls=_KeepsTheMail)
@filter_options
def filter_mail(**options: Any) -> None:
    """Copy one mail from stdin to stdout, adding verdict headers.

    A mail that cannot be judged is passed on without them. If it cannot be passed on, the exit
    code is 75, which tells a mail server to try again later.
    """
    try:
        sys.stdout.buffer.write(_tagged(sys.stdin.buffer.read(), options))
        sys.stdout.buffer.flush()
    except (Exception, KeyboardInterrupt) as error:
        say_error(f"the mail was not passed on: {error}")
        raise click.exceptions.Exit(EXIT_TRY_LATER) from error


def _tagged(mail: bytes, options: dict[str, Any]) -> bytes:
    try:
        spam_filter = open_filter(options)
        return with_verdict(mail, spam_filter.check(mail), spam_filter.thresholds)
    except Exception as error:
        say_error(f"the mail was passed on without a verdict: {error}")
        return without_verdict(mail)
