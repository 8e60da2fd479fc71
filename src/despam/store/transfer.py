"""Moves a store whole, as JSON Lines. Weights are not in it: they follow from the steps."""

import json
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import groupby
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from despam.errors import StoreError
from despam.groups import in_groups
from despam.models.online.lesson import Step, Taught
from despam.store import extracts
from despam.store.database import FORMAT_VERSION, Database, Transaction, refuse_newer
from despam.store.records import Counted
from despam.store.revisions import NOTHING, delete_layer
from despam.store.store import Store
from despam.store.writer import Writer

_EXAMPLES_AT_ONCE = 2000
_LARGEST_EXPORT_IN_MEMORY = 32 << 20
_DAMAGED = "this is not a whole despam export, so nothing was imported; run: despam export"

Record = dict[str, Any]


def export_lines(store: Store) -> Iterator[bytes]:
    digest = sha256()
    for line in map(_line, _records(store.database)):
        digest.update(line)
        yield line
    yield _last_line(digest.hexdigest())


def import_lines(store: Store, lines: Iterable[bytes], replace: bool = False) -> Counted:
    """Add every layer of an export or, on any fault, none."""
    # Reading it all first keeps a damaged export out, and a slow pipe from holding the lock.
    with SpooledTemporaryFile(_LARGEST_EXPORT_IN_MEMORY) as body:
        _copy_verified(lines, body)
        body.seek(0)
        with store.database.writing(None) as database:
            imported = _restore(database, map(json.loads, body), replace)
    store.layers.reload()
    if replace:
        store.database.scrub()
    return imported


def _line(record: Record) -> bytes:
    return json.dumps(record).encode() + b"\n"


def _last_line(digest: str) -> bytes:
    return _line({"type": "end", "sha256": digest})


def _records(database: Database) -> Iterator[Record]:
    with database.reading() as reader:
        if reader is None:
            raise StoreError(f"there is no store at {database.location}; name one with --store")
        yield {"type": "despam export", "format_version": FORMAT_VERSION}
        for layer, revision in sorted(reader.execute("SELECT layer, revision FROM layers")):
            yield {"type": "layer", "user": layer, "revision": revision}
            query = "SELECT sender, action FROM rules WHERE layer = ?"
            for sender, action in sorted(reader.execute(query, [layer])):
                yield {"type": "rule", "user": layer, "sender": sender, "action": action}
            after = b""
            while examples := _example_records(reader, layer, after):
                yield from examples
                after = bytes.fromhex(examples[-1]["id"])


def _example_records(reader: Transaction, layer: str, after: bytes) -> list[Record]:
    records = {
        identity: {
            "type": "example",
            "user": layer,
            "id": identity.hex(),
            "label": "spam" if is_spam else "ham",
            "vote": vote,
            "is_hard": bool(is_hard),
            "revision": revision,
            "learned_at": learned_at,
            "steps": {},
            "message": extracts.as_record(extracts.unpack(extract)),
        }
        for identity, is_spam, vote, is_hard, revision, learned_at, extract in reader.execute(
            "SELECT identity, is_spam, vote, is_hard, revision, learned_at, extract FROM examples "
            "WHERE layer = ? AND identity > ? ORDER BY identity LIMIT ?",
            [layer, after, _EXAMPLES_AT_ONCE],
        )
    }
    for example, cause, amount in reader.execute(
        "SELECT example, cause, amount FROM steps "
        "WHERE layer = ? AND example > ? AND example <= ? ORDER BY example, cause",
        [layer, after, max(records, default=after)],
    ):
        records[example]["steps"][cause.hex()] = amount
    return list(records.values())


def _copy_verified(lines: Iterable[bytes], body: IO[bytes]) -> None:
    """Copy what lies between the first line and the last, whatever its line ends have become."""
    tidy = (line + b"\n" for line in map(bytes.strip, lines) if line)
    heading = next(tidy, b"").removeprefix(BOM_UTF8)
    _verify_heading(heading)
    digest, last = sha256(heading), b""
    for line in tidy:
        digest.update(last)
        body.write(last)
        last = line
    if last != _last_line(digest.hexdigest()):
        raise StoreError(_DAMAGED)


def _verify_heading(line: bytes) -> None:
    with suppress(ValueError, RecursionError):
        match json.loads(line):
            case {"type": "despam export", "format_version": int(format_version)}:
                return refuse_newer("the export", format_version)
    raise StoreError(_DAMAGED)


def _restore(database: Transaction, records: Iterator[Record], replace: bool) -> Counted:
    examples = rules = 0
    for layer, own in groupby(records, lambda record: record["user"]):
        writer = _begin_layer(database, layer, next(own)["revision"], replace)
        for some in in_groups(own, _EXAMPLES_AT_ONCE):
            for rule in (record for record in some if record["type"] == "rule"):
                writer.set_rule(rule["sender"], rule["action"])
                rules += 1
            examples += _restore_examples(writer, [r for r in some if r["type"] == "example"])
        writer.finish()
    return Counted(examples, rules)


def _begin_layer(database: Transaction, layer: str, revision: int, replace: bool) -> Writer:
    query = "SELECT 1 FROM examples WHERE layer = ? UNION SELECT 1 FROM rules WHERE layer = ?"
    if not replace and list(database.execute(query, [layer, layer])):
        raise StoreError(
            f"the store already has lessons of {layer or 'the site'}, so nothing was imported; "
            "add --replace, or name a new store with --store"
        )
    delete_layer(database, layer)
    return Writer(database, layer, NOTHING._replace(revision=revision - 1))


def _restore_examples(writer: Writer, records: list[Record]) -> int:
    examples, steps = [], []
    for record in records:
        message, identity = extracts.from_record(record["message"]), bytes.fromhex(record["id"])
        example = Taught(message, record["label"] == "spam", identity, vote=record["vote"])
        examples.append((example, record["is_hard"], record["revision"], record["learned_at"]))
        steps += [
            Step(example, bytes.fromhex(cause), amount) for cause, amount in record["steps"].items()
        ]
    writer.restore(examples, steps)
    return len(examples)
