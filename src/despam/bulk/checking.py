"""The unit of bulk work: check one batch, and put its verdicts in the form that they go out in."""

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from despam.bulk.batches import Batch, Column
from despam.verdict import Explanation, Verdict

if TYPE_CHECKING:
    from despam.judge import Judge


class Judged(NamedTuple):
    batch: Batch
    subjects: list[str]
    verdicts: list[Verdict]
    explanations: list[Explanation] | None

    def column(self, field: str) -> Column:
        """The values of one of `verdict_fields`."""
        if field == "source":
            return self.batch.sources
        if field.endswith("_clues"):
            return [explanation.clues_as_dict()[field] for explanation in self.explanations or ()]
        return [getattr(verdict, field) for verdict in self.verdicts]


class Checked(NamedTuple):
    labels: Counter[str]
    output: Any


Render = Callable[[Judged], Any]


def verdict_fields(judge: "Judge", explain: bool) -> list[str]:
    fields = ["source", "label", "probability", "confidence", "score"]
    return fields + ["rule"] * any(judge.rules) + ["spam_clues", "ham_clues"] * explain


def check_batch(render: Render, explain: bool, judge: "Judge", batch: Batch) -> Checked:
    messages = list(map(judge.read, batch.messages))
    verdicts = judge.verdicts(messages)
    explanations = list(map(judge.explain, messages)) if explain else None
    subjects = [message.subject for message in messages]
    output = render(Judged(batch, subjects, verdicts, explanations))
    return Checked(Counter([verdict.label for verdict in verdicts]), output)
