"""What to serve, and to whom. Settings that would be unsafe are refused here."""

import re
import secrets
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any

from despam.errors import DespamError
from despam.servers.addresses import Address
from despam.store import layer_name
from despam.store.locations import chosen_location
from despam.store.sqlite_memory import MEMORY

Network = IPv4Network | IPv6Network

_DEFAULT_HTTP = Address("127.0.0.1", 8725)
_TOKEN = re.compile(r"[!-~]{16,}")


@dataclass(frozen=True, slots=True)
class Settings:
    addresses: dict[str, Address]  # By entrance: "http", "spamd" or "milter".
    workers: int
    tokens: dict[str, str | None]  # Each token's user, or None for the site.
    made_token: str | None
    networks: tuple[Network, ...]
    allow_tell: bool
    reject_above: float | None
    socket_group: str | None
    filter_options: dict[str, Any]


def read_settings(
    *,
    http: str | None,
    spamd: str | None,
    milter: str | None,
    workers: int,
    token: str | None,
    token_file: Path | None,
    networks: tuple[str, ...],
    allow_tell: bool,
    reject_above: float | None,
    socket_group: str | None,
    **filter_options: Any,
) -> Settings:
    written = {"http": http, "spamd": spamd, "milter": milter}
    addresses = {name: Address.parse(each) for name, each in written.items() if each is not None}
    addresses = addresses or {"http": _DEFAULT_HTTP}
    tokens = _read_tokens(token, token_file)
    allowed = tuple(map(_network, " ".join(networks).replace(",", " ").split()))
    for name, address in addresses.items():
        if name == "http" and not (address.is_local or tokens):
            raise DespamError(f"http on {address} needs a token; set DESPAM_TOKEN or --token-file")
        if name != "http" and not (address.is_local or allowed):
            raise DespamError(
                f"{name} has no authentication, so on {address} it needs --allow-network CIDR"
            )
    if reject_above is not None and milter is None:
        raise DespamError("only the milter can reject mail; add --milter, or drop --reject-above")
    if workers > 1 and chosen_location(filter_options["store"]) == MEMORY:
        raise DespamError("workers cannot share a store in memory; name a file with --store")
    made_token = secrets.token_urlsafe(24) if "http" in addresses and not tokens else None
    return Settings(
        addresses=addresses,
        workers=workers,
        tokens={made_token: None} if made_token else tokens,
        made_token=made_token,
        networks=allowed,
        allow_tell=allow_tell,
        reject_above=reject_above,
        socket_group=socket_group,
        filter_options=filter_options,
    )


def _read_tokens(site_token: str | None, file: Path | None) -> dict[str, str | None]:
    given: list[tuple[str, str, str | None]] = []
    if site_token is not None:
        given.append(("the site's token", site_token, None))
    lines = file.read_text("utf-8-sig", errors="replace").splitlines() if file else []
    for number, line in enumerate(lines, 1):
        if (words := line.split(maxsplit=1)) and not words[0].startswith("#"):
            user = layer_name(words[1]) if words[1:] else None
            given.append((f"the token on line {number} of {file}", words[0], user))
    tokens: dict[str, str | None] = {}
    for place, token, user in given:
        if not _TOKEN.fullmatch(token):
            raise DespamError(
                f"{place} must be 16 or more ASCII characters; make one: openssl rand -hex 24"
            )
        if tokens.setdefault(token, user) != user:
            raise DespamError(f"{place} is already someone else's; give each their own")
    return tokens


def _network(written: str) -> Network:
    try:
        return ip_network(written, strict=False)
    except ValueError as error:
        raise DespamError(f"a network is written like 192.0.2.0/24, not {written!r}") from error
