"""The filter as a run may use it: a dry run's lessons do not last, and a model file takes none."""

from collections.abc import Sequence
from copy import copy

from despam.imap.mail import Mail
from despam.spam_filter import SpamFilter
from despam.store import Store
from despam.store.transfer import export_lines, import_lines
from despam.verdict import Explanation, Label, Verdict

Example = tuple[Mail, Label]

_LISTED_AT_ONCE = 5000


class Pupil:
    def __init__(
        self, spam_filter: SpamFilter, is_dry: bool, is_frozen: bool, explains: bool
    ) -> None:
        self._filter = spam_filter
        self._must_copy = is_dry
        self.can_learn = not is_frozen
        self._explains = explains

    def check(self, mails: Sequence[Mail]) -> list[Verdict]:
        judge = self._filter.frozen()
        return judge.verdicts([judge.read(mail.message) for mail in mails])

    def explain(self, mail: Mail) -> Explanation | None:
        """None unless the user asked why."""
        if not self._explains:
            return None
        judge = self._filter.frozen()
        return judge.explain(judge.read(mail.message))

    def learn(self, examples: Sequence[Example]) -> None:
        if not examples or not self.can_learn:
            return
        if self._must_copy:
            self._filter, self._must_copy = _in_memory(self._filter), False
        self._filter.learn_many((mail.message, label) for mail, label in examples)

    def knows_any(self) -> bool:
        return any(teacher.examples(1) for teacher in self._teachers())

    def known(self) -> set[bytes]:
        """The identities of all that has been taught."""
        identities: set[bytes] = set()
        for teacher in self._teachers():
            offset = 0
            while examples := teacher.examples(_LISTED_AT_ONCE, offset):
                identities.update(bytes.fromhex(example.id) for example in examples)
                offset += len(examples)
        return identities

    def _teachers(self) -> list[SpamFilter]:
        """The filter as the user sees it, and as the site does."""
        users = {self._filter.user, None} if self.can_learn else ()
        return list(map(self._filter.for_user, users))


def _in_memory(spam_filter: SpamFilter) -> SpamFilter:
    other = copy(spam_filter)
    other.store = Store(":memory:")
    if spam_filter.status().exists:
        import_lines(other.store, export_lines(spam_filter.store))
    return other
