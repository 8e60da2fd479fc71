"""Each layer goes by its user's name."""

import unicodedata

from despam.errors import DespamError

SITE = ""
_LONGEST_NAME = 320  # As for a mail address.


def layer_name(user: str | None) -> str:
    if user is None:
        return SITE
    name = unicodedata.normalize("NFC", user.strip().casefold())
    if not name or len(name) > _LONGEST_NAME or not name.isprintable():
        raise DespamError(f"a user's name is 1 to {_LONGEST_NAME} printable characters: {user!r}")
    return name
