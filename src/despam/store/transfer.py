"""Moves a store whole, as JSON Lines. Weights are not in it: they follow from the steps."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from despam.errors import StoreError
from despam.models.online.lesson import Step, Taught
from despam.store import extracts
from despam.store.database import FORMAT_VERSION, LAYER_TABLES, Database, Transaction, refuse_newer
from despam.store.revisions import Known
from despam.store.writer import Writer

_RESTORED_AT_ONCE = 2000
_END = {"type": "end"}

Record = dict[str, Any]


class Moved(NamedTuple):
    examples: int
    rules: int


def export_records(database: Database) -> Iterator[Record]:
    with database.reading() as reader:
        if reader is None:
            raise StoreError(f"there is no store at {database.location}; name one with --store")
        yield {"type": "despam export", "format_version": FORMAT_VERSION}
        for layer, revision in list(reader.execute("SELECT layer, revision FROM layers")):
            yield {"type": "layer", "user": layer, "revision": revision}
            query = "SELECT sender, action FROM rules WHERE layer = ?"
            for sender, action in list(reader.execute(query, [layer])):
                yield {"type": "rule", "sender": sender, "action": action}
            yield from _example_records(reader, layer)
        yield _END


def import_records(database: Database, lines: Iterable[bytes], replace: bool = False) -> Moved:
    """Add every layer of an export or, on any fault, none."""
    records = _read(lines)
    try:
        first = next(records)
        if first["type"] != "despam export":
            raise ValueError("no heading")
        refuse_newer("the export", first["format_version"])
        with database.writing(None) as writer:
            moved = _restore(writer, records, replace)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise StoreError(
            "this is not a whole despam export, so nothing was imported; run: despam export"
        ) from error
    database.scrub()
    return moved


def _example_records(reader: Transaction, layer: str) -> Iterator[Record]:
    steps: dict[bytes, dict[str, int]] = {}
    query = "SELECT example, cause, amount FROM steps WHERE layer = ?"
    for example, cause, amount in reader.execute(query, [layer]):
        steps.setdefault(example, {})[cause.hex()] = amount
    for identity, is_spam, vote, is_hard, revision, learned_at, extract in reader.execute(
        "SELECT identity, is_spam, vote, is_hard, revision, learned_at, extract FROM examples "
        "WHERE layer = ? ORDER BY revision, identity",
        [layer],
    ):
        yield {
            "type": "example",
            "id": identity.hex(),
            "label": "spam" if is_spam else "ham",
            "vote": vote,
            "is_hard": bool(is_hard),
            "revision": revision,
            "learned_at": learned_at,
            "steps": steps.get(identity, {}),
            "message": extracts.as_record(extracts.unpack(extract)),
        }


def _read(lines: Iterable[bytes]) -> Iterator[Record]:
    """The records before the last, which shows that the export was not cut short."""
    for record in map(json.loads, filter(bytes.strip, lines)):
        if record == _END:
            return
        yield record
    raise ValueError("cut short")


def _restore(database: Transaction, records: Iterator[Record], replace: bool) -> Moved:
    examples = rules = 0
    writer, layer = None, ""
    for (kind, _), numbered in groupby(
        enumerate(records), lambda each: (each[1]["type"], each[0] // _RESTORED_AT_ONCE)
    ):
        group = [record for _, record in numbered]
        if kind == "layer":
            for record in group:
                if writer:
                    writer.finish()
                layer = record["user"]
                writer = _begin_layer(database, layer, record["revision"], replace)
        elif writer and kind == "example":
            _restore_examples(writer, group)
            examples += len(group)
        elif writer and kind == "rule":
            rows = [(layer, rule["sender"], rule["action"]) for rule in group]
            database.executemany("INSERT INTO rules VALUES (?, ?, ?)", rows)
            rules += len(group)
        else:
            raise ValueError(f"unexpected {kind}")
    if writer:
        writer.finish()
    return Moved(examples, rules)


def _begin_layer(database: Transaction, layer: str, revision: int, replace: bool) -> Writer:
    query = "SELECT 1 FROM examples WHERE layer = ? UNION SELECT 1 FROM rules WHERE layer = ?"
    if not replace and list(database.execute(query, [layer, layer])):
        raise StoreError(
            f"the store already has lessons of {layer or 'the site'}, so nothing was imported; "
            "add --replace, or name a new store with --store"
        )
    for table in LAYER_TABLES:
        database.execute(f"DELETE FROM {table} WHERE layer = ?", [layer])
    return Writer(database, Known(layer, revision=revision))


def _restore_examples(writer: Writer, records: list[Record]) -> None:
    examples, steps = [], []
    for record in records:
        is_spam = {"spam": True, "ham": False}[record["label"]]
        message, identity = extracts.from_record(record["message"]), bytes.fromhex(record["id"])
        example = Taught(message, is_spam, identity, vote=record["vote"])
        examples.append((example, record["is_hard"], record["revision"], record["learned_at"]))
        steps += [
            Step(example, bytes.fromhex(cause), amount) for cause, amount in record["steps"].items()
        ]
    writer.restore(examples, steps)
