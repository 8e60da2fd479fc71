"""What the store needs from a database, and the tables that it keeps there."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from despam.errors import StoreError

FORMAT_VERSION = 1
WRITER_WAIT_SECONDS = 120  # For another writer, which may be learning a whole corpus.

# A layer is its snapshot plus its later changes. Both follow from its examples and steps.
SCHEMA = (
    "CREATE TABLE despam (format_version INTEGER NOT NULL)",
    f"INSERT INTO despam VALUES ({FORMAT_VERSION})",
    """CREATE TABLE layers (
        layer TEXT PRIMARY KEY,
        revision BIGINT NOT NULL,
        stamp BIGINT NOT NULL  -- Random: an erasure or a backup can bring a revision's number back.
    )""",
    """CREATE TABLE changes (  -- The first of a layer is its snapshot.
        layer TEXT NOT NULL,
        revision BIGINT NOT NULL,
        stamp BIGINT NOT NULL,
        size BIGINT NOT NULL,
        tensors BLOB NOT NULL,
        PRIMARY KEY (layer, revision)
    )""",
    """CREATE TABLE examples (
        layer TEXT NOT NULL,
        identity BLOB NOT NULL,
        is_spam INTEGER NOT NULL,
        vote INTEGER NOT NULL,  -- Not zero for a correction.
        is_hard INTEGER NOT NULL,  -- It needed a step, so it is worth replaying.
        revision BIGINT NOT NULL,
        learned_at BIGINT NOT NULL,
        extract BLOB NOT NULL,
        PRIMARY KEY (layer, identity)
    )""",
    "CREATE INDEX examples_to_replay ON examples (layer, is_spam, identity) WHERE is_hard = 1",
    "CREATE INDEX examples_by_age ON examples (layer, revision, identity, vote)",
    """CREATE TABLE steps (
        layer TEXT NOT NULL,
        example BLOB NOT NULL,
        cause BLOB NOT NULL,
        amount BIGINT NOT NULL,
        PRIMARY KEY (layer, example, cause)
    )""",
    "CREATE INDEX steps_by_cause ON steps (layer, cause)",
    """CREATE TABLE rules (
        layer TEXT NOT NULL,
        sender TEXT NOT NULL,
        action TEXT NOT NULL,
        PRIMARY KEY (layer, sender)
    )""",
)
LAYER_TABLES = ("layers", "changes", "examples", "steps", "rules")


class Transaction(Protocol):
    """Runs SQL with ? for its parameters."""

    def execute(self, sql: str, parameters: Sequence[Any] = ..., /) -> Iterable[Any]: ...

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]], /) -> object: ...


class Database(ABC):
    """Its failures are StoreErrors. Any thread may call it, and no writer holds up a reader."""

    location: str  # Fit to show.

    @abstractmethod
    def reading(self, is_urgent: bool = False) -> AbstractContextManager[Transaction | None]:
        """One consistent view, or None if there is no store yet. Reading never makes one.

        A reader that is urgent soon gives up on a server that does not answer.
        """

    @abstractmethod
    def writing(self, layer: str | None) -> AbstractContextManager[Transaction]:
        """The only writer of the layer, or of all layers. Durable once the block has ended."""

    @abstractmethod
    def scrub(self) -> None:
        """Leave no copy of deleted rows, as far as the database allows."""

    @abstractmethod
    def size(self, database: Transaction) -> int:
        """In bytes."""

    @abstractmethod
    def close(self) -> None: ...

    def _verify_tables(self, tables: Collection[str]) -> None:
        if "despam" not in tables:
            raise StoreError(f"{self.location} is not a despam store; name another with --store")

    def _verify_format(self, database: Transaction, table: str = "despam") -> None:
        """In every transaction, since a newer despam may convert the store while this one runs."""
        [(format_version,)] = database.execute(f"SELECT format_version FROM {table}")
        refuse_newer(f"the store {self.location}", format_version)


def refuse_newer(what: str, format_version: int) -> None:
    if format_version > FORMAT_VERSION:
        raise StoreError(
            f"{what} has format {format_version}, and this despam reads up to {FORMAT_VERSION}; "
            "upgrade despam, and restart it"
        )
