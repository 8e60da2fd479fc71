"""`despam allow` and `despam block`"""

from typing import Any, Literal

import click

from despam.cli.options import json_option, open_filter, store_options
from despam.cli.terminal import json_line, printable
from despam.errors import DespamError


def _rule_command(action: Literal["allow", "block"], summary: str) -> click.Command:
    @click.command(action, help=f"{summary}\n\nSENDER is an address or a domain; with none, list.")
    @click.argument("senders", nargs=-1, metavar="[SENDER]...")
    @click.option("--remove", is_flag=True, help="Take these senders off the list.")
    @json_option
    @store_options
    def command(senders: tuple[str, ...], remove: bool, as_json: bool, **options: Any) -> None:
        from despam.rules import sender_pattern

        spam_filter = open_filter(options)
        patterns = list(map(sender_pattern, senders))  # All are checked before any is stored.
        listed = [sender for sender, its in spam_filter.rules().items() if its == action]
        if remove and (absent := sorted(set(patterns) - set(listed))):
            raise DespamError(f"{absent[0]} is not on the list; to see it, run: despam {action}")
        for pattern in patterns:
            (spam_filter.remove_rule if remove else getattr(spam_filter, action))(pattern)
        shown = "removed" if remove and patterns else action
        for sender in patterns or listed:
            record = {"action": shown, "sender": sender}
            click.echo(json_line(record) if as_json else printable(f"{shown} {sender}"))

    return command


allow = _rule_command("allow", "Always deliver mail from these senders.")
block = _rule_command("block", "Always call mail from these senders spam.")
