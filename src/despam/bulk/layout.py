"""The columns of an output: a table's own, then the verdict's."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

from despam.bulk.batches import Batch, Column
from despam.bulk.checking import Judged
from despam.errors import DespamError

_PREFIX = "despam_"
_WITHOUT_TABLE = ["text"]


class Layout(NamedTuple):
    own: list[str]
    fields: dict[str, str]  # The name of the column for each of the verdict's fields.
    schema: Any = None  # The types of the own columns, if they come from Parquet.
    is_for_spreadsheet: bool = False

    @classmethod
    def of(
        cls, names: list[str] | None, schema: Any, fields: Sequence[str], taken: Iterable[str] = ()
    ) -> Self:
        own = names or _WITHOUT_TABLE
        used = {name.casefold() for name in (*own, *taken)}  # SQL engines ignore letter case.
        return cls(own, {field: _unused(field, used) for field in fields}, schema)

    @property
    def names(self) -> list[str]:
        return [*self.own, *self.fields.values()]

    def admit(self, batch: Batch, may_grow: bool) -> Batch:
        """Refuse a batch that has a column with no place, rather than drop the column."""
        for name in own_names(batch):
            if name not in self.own and (not may_grow or name in self.fields.values()):
                remedy = "" if name in self.fields.values() else ", or write .jsonl"
                raise DespamError(
                    f"{batch.sources[-1]} has a column {name!r} that the first rows lack; "
                    f"give each kind of table its own --output{remedy}"
                )
        return batch

    def arranged(self, names: list[str], columns: Sequence[Column], rows: int) -> list[Column]:
        """A batch's own columns in the output's order, with those that it lacks empty."""
        if names == self.own:
            return list(columns)
        by_name = dict(zip(names, columns, strict=True))
        return [by_name.get(name, [None] * rows) for name in self.own]


def own_names(batch: Batch) -> list[str]:
    return batch.names or _WITHOUT_TABLE


def own_columns(judged: Judged) -> Sequence[Column]:
    """As Python values. Outside a table, a text stands for itself and a subject for its mail."""
    batch = judged.batch
    if batch.arrow is not None:
        from despam.corpus.tables.parquet import python_values

        return list(map(python_values, batch.arrow.columns))
    if batch.names:
        return batch.columns
    pairs = zip(batch.messages, judged.subjects, strict=True)
    return [[message if isinstance(message, str) else subject for message, subject in pairs]]


def _unused(name: str, used: set[str]) -> str:
    return _unused(_PREFIX + name, used) if name in used else name
