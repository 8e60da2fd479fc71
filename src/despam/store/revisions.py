"""Keeps a layer in memory in step with the database.

Only the writer learns. It stores the resulting change under the layer's next revision, and readers
add up the changes. Sums of whole numbers are exact, so every reader gets the same scores.
"""

import os
from dataclasses import dataclass, field

from safetensors.numpy import load, save

from despam.models.online.layer import Layer
from despam.rules import Action
from despam.store.database import Transaction

# Changes are folded into the snapshot once they add this share to the cost of loading it.
_MOST_UNFOLDED = 0.25


@dataclass(slots=True)
class Known:
    """A layer and its rules, as of one revision."""

    name: str
    origin: int = 0
    revision: int = 0
    layer: Layer = field(default_factory=Layer)
    rules: dict[str, Action] = field(default_factory=dict)

    def catch_up(self, database: Transaction | None) -> None:
        query = "SELECT origin, revision, snapshot_revision FROM layers WHERE layer = ?"
        rows = list(database.execute(query, [self.name])) if database else []
        origin, revision, snapshot_revision = rows[0] if rows else (0, 0, 0)
        if (origin, revision) == (self.origin, self.revision):
            return
        is_outdated = origin != self.origin or snapshot_revision > self.revision
        changes, rules = [], {}
        if database and rows:
            query = "SELECT tensors FROM changes WHERE layer = ? AND revision > ? ORDER BY revision"
            stored = database.execute(query, [self.name, 0 if is_outdated else self.revision])
            changes = [Layer.from_tensors(load(tensors)) for (tensors,) in stored]
            query = "SELECT sender, action FROM rules WHERE layer = ? ORDER BY sender"
            rules = dict(database.execute(query, [self.name]))
        if is_outdated:
            self.layer = changes.pop(0) if changes else Layer()
        for change in changes:
            self.layer.add(change)
        self.origin, self.revision, self.rules = origin, revision, rules


def store_revision(database: Transaction, known: Known, change: Layer, fold: bool = False) -> None:
    """Store the next revision of a layer that is up to date, and that this writer has locked."""
    name, revision = known.name, known.revision + 1
    query = "SELECT size FROM changes WHERE layer = ? ORDER BY revision"
    snapshot_size, *sizes = [size for (size,) in database.execute(query, [name])] or [0]
    if not known.origin:
        origin = int.from_bytes(os.urandom(7)) + 1
        database.execute("INSERT INTO layers VALUES (?, ?, 0, 0)", [name, origin])
    if fold or sum(sizes) + change.nbytes > _MOST_UNFOLDED * snapshot_size:
        change = Layer.total([known.layer, change])
        database.execute("DELETE FROM changes WHERE layer = ?", [name])
        database.execute(
            "UPDATE layers SET snapshot_revision = ? WHERE layer = ?", [revision, name]
        )
    tensors = save(change.tensors())
    database.execute(
        "INSERT INTO changes VALUES (?, ?, ?, ?)", [name, revision, len(tensors), tensors]
    )
    database.execute("UPDATE layers SET revision = ? WHERE layer = ?", [revision, name])
