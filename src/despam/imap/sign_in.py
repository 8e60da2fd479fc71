"""Opens a connection that is safe to send a secret over, and signs in."""

import ssl
from contextlib import ExitStack, suppress
from functools import cache
from ipaddress import ip_address

from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from despam.errors import DespamError
from despam.imap.account import Account, Credentials
from despam.imap.client import Client

# A later connection may well succeed after one of these.
INTERRUPTIONS = (OSError, IMAPClientError)

TIMEOUT_SECONDS = 60

_NOT_THE_SECRETS_FAULT = ("[UNAVAILABLE]", "[INUSE]", "[LIMIT]", "[SERVERBUG]")  # RFC 5530.
_tls = cache(ssl.create_default_context)


def sign_in(account: Account, credentials: Credentials) -> Client:
    secret = credentials.secret()
    try:
        with ExitStack() as on_failure:
            client = Client(
                account.host,
                account.port,
                ssl=account.starts_with_tls,
                ssl_context=_tls() if account.starts_with_tls else None,
                timeout=TIMEOUT_SECONDS,
            )
            on_failure.callback(hang_up, client)
            if not account.starts_with_tls:
                _start_tls(client, account)
            _log_in(client, account, secret, credentials.is_token)
            on_failure.pop_all()
    except ssl.SSLCertVerificationError as error:
        raise DespamError(
            f"cannot trust the certificate of {account.host}: {error.verify_message}; check the "
            "host's name, or set SSL_CERT_FILE to the certificate of your own authority"
        ) from None
    return client


def remedy_for(error: Exception, account: Account) -> str:
    """A port that expects TLS stays silent, and one that does not greets in plain text."""
    if isinstance(error, ssl.SSLError if account.starts_with_tls else TimeoutError):
        return f"check the port, or try {'imap' if account.starts_with_tls else 'imaps'}://"
    return "check the URL and the network"


def hang_up(client: Client) -> None:
    with suppress(OSError):
        client.shutdown()


def _start_tls(client: Client, account: Account) -> None:
    if client.has_capability("STARTTLS"):
        client.starttls(_tls())
    elif not ip_address(client.socket().getpeername()[0]).is_loopback:
        raise DespamError(
            f"{account.host} offers no STARTTLS, so the password was not sent; use imaps://"
        )


def _log_in(client: Client, account: Account, secret: str, is_token: bool) -> None:
    try:
        if is_token:
            client.oauth2_login(account.user, secret)
        elif client.has_capability("AUTH=PLAIN"):
            client.plain_login(account.user, secret)
        elif (account.user + secret).isascii() and secret.isprintable():
            client.login(account.user, secret)
        else:
            raise DespamError(f"{account.host} takes only ASCII to sign in; use an app password")
    except LoginError as error:
        # IMAPClient gives a lost connection the same class as a wrong password.
        is_lost = isinstance(error.__context__, IMAPClientAbortError)
        reason = str(error).replace(secret, "***") if secret else str(error)
        if is_lost or any(code in str(error) for code in _NOT_THE_SECRETS_FAULT):
            raise IMAPClientAbortError(reason) from None
        raise DespamError(
            f"{account.host} refused to sign in {account.user} ({reason}); "
            f"check the user name and the {'token' if is_token else 'password'}"
        ) from None
