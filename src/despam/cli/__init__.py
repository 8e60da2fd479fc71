"""The `despam` command. A subcommand's module is imported only when it runs."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from despam.cli.terminal import say_error
from despam.errors import DespamError, StoreUnavailableError

EXIT_ERROR = 2
EXIT_TRY_LATER = 75  # EX_TEMPFAIL: a mail server keeps the mail and tries again.
EXIT_INTERRUPTED = 130
EXIT_BROKEN_PIPE = 141

_COMMANDS = {
    "check": "check:check",
    "filter": "filter:filter_mail",
    "learn": "learn:learn",
    "forget": "learn:forget",
    "allow": "rules:allow",
    "block": "rules:block",
    "status": "store:status",
    "export": "store:export",
    "import": "store:import_store",
    "inspect": "inspect:inspect",
    "train": "train:train",
    "evaluate": "evaluate:evaluate",
    "serve": "serve:serve",
    "imap": "imap:imap",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, function = _COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"despam.cli.{module}"), function)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            command = (error.ctx or ctx).command_path
            say_error(f"{error.format_message()} (see '{command} --help')")
        except BrokenPipeError:
            # Python would complain once more when it flushes stdout at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(EXIT_BROKEN_PIPE)
        except KeyboardInterrupt:
            ctx.exit(EXIT_INTERRUPTED)
        except StoreUnavailableError as error:
            say_error(str(error))
            ctx.exit(EXIT_TRY_LATER)
        except DespamError as error:
            say_error(str(error))
        except OSError as error:
            say_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        raise click.exceptions.Exit(EXIT_ERROR)


@click.group("despam", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="despam")
def main() -> None:
    """A learning spam filter for mail, SMS and comments in any language."""
