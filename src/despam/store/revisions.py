"""How a layer passes between the database and memory.

Only the writer learns. It stores the resulting change under the layer's next revision, and readers
add up the changes. Sums of whole numbers are exact, so every reader gets the same scores.
"""

import os
from collections.abc import Iterable
from typing import NamedTuple

from safetensors import SafetensorError
from safetensors.numpy import load, save

from despam.errors import StoreError
from despam.models.online.layer import Layer
from despam.rules import Action
from despam.store.database import LAYER_TABLES, Transaction

# Changes are folded into the snapshot once they add this share to the cost of loading it.
_MOST_UNFOLDED = 0.25


class Known(NamedTuple):
    """A layer and its rules as of one revision. It never changes, so checks need no lock."""

    layer: Layer
    rules: dict[str, Action]
    revision: int = 0
    stamp: int = 0


NOTHING = Known(Layer(), {})


def caught_up(database: Transaction | None, name: str, known: Known) -> Known:
    query = "SELECT revision, stamp FROM layers WHERE layer = ?"
    if database is None or not (rows := list(database.execute(query, [name]))):
        return NOTHING
    [(revision, stamp)] = rows
    if stamp == known.stamp:
        return known
    query = "SELECT 1 FROM changes WHERE layer = ? AND revision = ? AND stamp = ?"
    if not list(database.execute(query, [name, known.revision, known.stamp])):
        known = NOTHING  # Its revision has been folded, erased or rolled back to a backup.
    query = "SELECT tensors FROM changes WHERE layer = ? AND revision > ? ORDER BY revision"
    stored = database.execute(query, [name, known.revision])
    changes = (_loaded(tensors) for (tensors,) in stored)
    layer = _added(known.layer.copy() if known.stamp else next(changes), changes)
    return Known(layer, _rules(database, name), revision, stamp)


def store_revision(
    database: Transaction, name: str, known: Known, change: Layer, fold: bool
) -> Known:
    """Store the next revision of a layer that is up to date, and that this writer has locked."""
    revision, stamp = known.revision + 1, int.from_bytes(os.urandom(7)) + 1
    query = "SELECT size FROM changes WHERE layer = ? ORDER BY revision"
    snapshot_size, *sizes = [size for (size,) in database.execute(query, [name])] or [0]
    change.table.compact()
    layer = _added(known.layer.copy(), [change])
    if fold or sum(sizes) + change.nbytes > _MOST_UNFOLDED * snapshot_size:
        layer.table.compact()
        change = layer
        database.execute("DELETE FROM changes WHERE layer = ?", [name])
    tensors = save(change.tensors())
    database.execute(
        "INSERT INTO changes VALUES (?, ?, ?, ?, ?)", [name, revision, stamp, len(tensors), tensors]
    )
    database.execute(
        "INSERT INTO layers VALUES (?, ?, ?) "
        "ON CONFLICT (layer) DO UPDATE SET revision = excluded.revision, stamp = excluded.stamp",
        [name, revision, stamp],
    )
    return Known(layer, _rules(database, name), revision, stamp)


def delete_layer(database: Transaction, name: str) -> None:
    for table in LAYER_TABLES:
        database.execute(f"DELETE FROM {table} WHERE layer = ?", [name])


def _rules(database: Transaction, name: str) -> dict[str, Action]:
    query = "SELECT sender, action FROM rules WHERE layer = ?"
    return dict(sorted(database.execute(query, [name])))


def _loaded(tensors: bytes) -> Layer:
    try:
        return Layer.from_tensors(load(tensors))
    except SafetensorError as error:
        raise StoreError(
            "the store's weights are damaged; to rebuild them, export it and import into a new one"
        ) from error


def _added(layer: Layer, changes: Iterable[Layer]) -> Layer:
    for change in changes:
        layer.add(change)
    return layer
