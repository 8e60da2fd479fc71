"""Which mailbox to open, and with what secret."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from getpass import getpass
from typing import NamedTuple, Self
from urllib.parse import unquote, urlsplit

from despam.errors import DespamError

PASSWORD_VARIABLE = "DESPAM_IMAP_PASSWORD"

_PORTS = {"imaps": 993, "imap": 143}
_PASSWORD_SOURCES = f"set {PASSWORD_VARIABLE}, or give --password-command"


class Account(NamedTuple):
    user: str
    host: str
    port: int
    starts_with_tls: bool

    @classmethod
    def from_url(cls, url: str) -> Self:
        # No error repeats the URL, which may hold a password.
        malformed = DespamError(
            "write the mailbox as imaps://USER@HOST[:PORT], with your provider's IMAP server as "
            "the host: imaps://me@example.org@imap.example.org"
        )
        try:
            parts = urlsplit(url.strip())
            if parts.password is not None:
                raise DespamError(f"others can read a password in the URL; {_PASSWORD_SOURCES}")
            port, host = parts.port, (parts.hostname or "").encode("idna").decode()
        except ValueError:
            raise malformed from None
        has_more = parts.path.upper() not in ("", "/", "/INBOX") or parts.query or parts.fragment
        user = unquote(parts.username or "")
        if parts.scheme not in _PORTS or not user or not user.isprintable() or not host or has_more:
            raise malformed
        if parts.scheme == "imap" and port == _PORTS["imaps"]:
            raise DespamError(f"port {port} is for TLS from the start; write imaps://")
        return cls(user, host, port or _PORTS[parts.scheme], parts.scheme == "imaps")

    def __str__(self) -> str:
        """The two usual ports lead to one mailbox, so they give one name."""
        port = "" if self.port in _PORTS.values() else f":{self.port}"
        return f"{self.user}@{self.host}{port}"


class Credentials(NamedTuple):
    secret: Callable[[], str]  # Called for each connection, since tokens expire.
    is_token: bool = False


def find_credentials(
    account: Account, password_command: str | None, token_command: str | None
) -> Credentials:
    if token_command:
        return Credentials(partial(_first_line, token_command, "--token-command"), is_token=True)
    if password_command:
        password = _first_line(password_command, "--password-command")
    else:
        password = os.environ.get(PASSWORD_VARIABLE) or _ask(account)
    return Credentials(lambda: password)


def _ask(account: Account) -> str:
    if not sys.stdin.isatty():
        raise DespamError(f"there is no terminal to ask for the password; {_PASSWORD_SOURCES}")
    return getpass(f"Password for {account}: ")


def _first_line(command: str, option: str) -> str:
    """A password manager may print notes under the secret."""
    done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, check=False)
    lines = done.stdout.decode(errors="replace").splitlines()
    if done.returncode or not lines or not lines[0]:
        problem = f"ended with status {done.returncode}" if done.returncode else "printed nothing"
        raise DespamError(f"{option} {problem}; try it in a shell")
    return lines[0]
