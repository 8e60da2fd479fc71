"""Which database a store's location names, and how its layers are kept current."""

import os
import re
from pathlib import Path

from despam.errors import StoreError
from despam.extras import needs_extra
from despam.store.database import Database
from despam.store.layers import Layers, PrivateLayers
from despam.store.sqlite_file import FileDatabase
from despam.store.sqlite_memory import MEMORY, MemoryDatabase

# Taken for a path, a mistyped URL would be shown in full, with its password.
_MISTYPED_URL = re.compile(r"://|^\W*postgres[\w+]*:|password\s*=", re.IGNORECASE)


def open_location(given: str | os.PathLike[str] | None) -> tuple[Database, Layers]:
    location = chosen_location(given)
    database: Database
    if location.startswith(("postgresql://", "postgres://")):
        with needs_extra("postgres"):
            from despam.store.postgres import PostgresDatabase
        from despam.store.follower import FollowedLayers

        return (database := PostgresDatabase(location)), FollowedLayers(database)
    if location == MEMORY:
        return (database := MemoryDatabase()), PrivateLayers(database)
    if not location or _MISTYPED_URL.search(location):
        raise StoreError("a store is a file's path, :memory: or postgresql://USER@HOST/DATABASE")
    return (database := FileDatabase(location)), Layers(database)


def data_folder() -> Path:
    from platformdirs import user_data_path  # Slow to import, and often not needed.

    return user_data_path("despam", appauthor=False)


def chosen_location(given: str | os.PathLike[str] | None) -> str:
    if given is None:
        given = os.environ.get("DESPAM_STORE") or data_folder() / "store.db"
    return os.fspath(given)
