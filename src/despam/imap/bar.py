"""The score above which spam is moved, and the trial that sets it."""

from typing import NamedTuple

from despam.verdict import Label, Verdict

_SURE = 4.6  # Log-odds: a probability of 99%.
_MOST_HAM_LOST = 0.01
_FEWEST_SPAM_FOUND = 25
_FEWEST_HAM_TRIED = 20


def should_move(verdict: Verdict, bar: float | None) -> bool:
    """`bar` is None unless it has been raised. The user's block rules pass any bar."""
    return verdict.label == "spam" and (bar is None or verdict.score > bar or bool(verdict.rule))


class Trial(NamedTuple):
    """Verdicts on the mailbox's newest mail, before it was learned."""

    verdicts: dict[Label, list[Verdict]]
    spam_found: int  # In the mailbox, tried or not.

    @property
    def is_too_small(self) -> bool:
        # Mail that enters Junk is learned at once, so a later trial has none of it to try.
        return self.spam_found < _FEWEST_SPAM_FOUND or len(self.verdicts["ham"]) < _FEWEST_HAM_TRIED

    @property
    def loses_ham(self) -> bool:
        return self._moved("ham", None) > _MOST_HAM_LOST * len(self.verdicts["ham"])

    @property
    def bar(self) -> float | None:
        if not self.is_too_small and not self.loses_ham:
            return None
        return max([_SURE, *(each.score for each in self.verdicts["ham"] if not each.rule)])

    def report(self) -> list[str]:
        lines = []
        if any(self.verdicts.values()):
            lines += [f"On the newest mail, left out for the test, {self._outcome(None)}."]
        if self.bar is not None:
            reason = (
                "There is too little mail to learn from and to test on"
                if self.is_too_small
                else f"That would lose more than {_MOST_HAM_LOST:.0%} of wanted mail"
            )
            probability = min(Verdict("spam", self.bar).probability, 0.9999)
            lines += [f"{reason}, so it moves only what it is sure of (over {probability:.2%})."]
            lines += [f"With that bar {self._outcome(self.bar)}."] * any(self.verdicts.values())
        if self.spam_found < _FEWEST_SPAM_FOUND:
            lines += ["To teach it, move spam to Junk: old spam left in the inbox counts as ham."]
        return lines

    def _moved(self, label: Label, bar: float | None) -> int:
        return sum(should_move(verdict, bar) for verdict in self.verdicts[label])

    def _outcome(self, bar: float | None) -> str:
        shares = [
            f"{(moved := self._moved(label, bar)):,} of {len(tried):,} {label} "
            f"({moved / len(tried):.1%})"
            for label, tried in self.verdicts.items()
            if tried
        ]
        return f"it would have moved {' and '.join(shares)}"
