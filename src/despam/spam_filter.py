"""The filter: what every entrance calls, so that all give the same verdicts."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from itertools import chain
from os import PathLike
from typing import Self

from despam.errors import DespamError, ModelError
from despam.groups import in_groups
from despam.judge import Judge
from despam.message import Message, RawMessage
from despam.message.identity import identity
from despam.rules import Action, sender_pattern
from despam.store import SITE, Store, layer_name
from despam.store.records import Counted, Learned, Status, StoredExample
from despam.verdict import Explanation, Label, Thresholds, Verdict

_CHECKED_AT_ONCE = 2048
_FETCHED_AT_ONCE = 32  # Reading a file between every two parses slows both.


class SpamFilter:
    """Checks and learns messages: a `str` is a text, and `bytes` is a mail. Safe in threads.

    `store` is a path, ":memory:" or a postgresql:// URL; the default is $DESPAM_STORE, else the
    user's data directory. Without a `user`, lessons are the site's and apply to everyone. `model`
    is a file from `despam train`, and replaces the starter and the store. Authentication-Results
    are believed only from `trusted_servers`.
    """

    def __init__(
        self,
        store: str | PathLike[str] | None = None,
        user: str | None = None,
        starter: bool = True,
        model: str | PathLike[str] | None = None,
        trusted_servers: Iterable[str] = (),
    ) -> None:
        servers = [trusted_servers] if isinstance(trusted_servers, str) else trusted_servers
        self._judge = Judge(
            uses_starter=starter, trusted_servers=frozenset(map(str.lower, servers))
        )
        if model is not None:
            from despam.models.file import load_model  # Only this needs the other models.

            self._judge.model = load_model(model)
        self._layer = layer_name(user)
        self.store = Store(store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    @property
    def user(self) -> str | None:
        return self._layer or None

    @property
    def thresholds(self) -> Thresholds:
        return self._judge.thresholds

    def for_user(self, user: str | None) -> Self:
        """The filter as another user sees it. It shares the store, and costs next to nothing."""
        other = copy(self)
        other._layer = layer_name(user)
        return other

    def check(self, message: RawMessage) -> Verdict:
        return self.check_many([message])[0]

    def check_many(self, messages: Iterable[RawMessage]) -> list[Verdict]:
        verdicts: list[Verdict] = []
        for batch in in_groups(self._read_many(messages, "check"), _CHECKED_AT_ONCE):
            verdicts += self.frozen().verdicts(batch)
        return verdicts

    def explain(self, message: RawMessage) -> Explanation:
        return self.frozen().explain(self._judge.read(message))

    def frozen(self) -> Judge:
        """What it knows now. Later lessons leave it as it is, and it can go to other processes."""
        judge = self._judge
        if judge.model:
            return judge
        known = self.store.current([SITE, self._layer] if self._layer else [SITE])
        layers, rules = [each.layer for each in known], [each.rules for each in known]
        return Judge(None, judge.uses_starter, layers, rules, judge.trusted_servers)

    def learn(self, message: RawMessage, label: Label) -> bool:
        """Teach one message, at once. Returns whether that changed anything."""
        return not self.learn_many([(message, label)]).known

    def learn_many(self, examples: Iterable[Iterable[RawMessage | Message]]) -> Learned:
        """Teach all the (message, label) pairs or, if any is at fault, none."""
        self._refuse_if_frozen()
        labelled = ((self._judge.read(message), _is_spam(label)) for message, label in examples)
        return self.store.learn(self._layer, labelled, is_misjudged=self._is_misjudged)

    def forget(self, message: RawMessage) -> bool:
        """Erase an example and its effect. Returns whether it had been taught."""
        return bool(self.forget_many([message]))

    def forget_many(self, messages: Iterable[RawMessage]) -> int:
        return self.forget_ids(identity(each).hex() for each in self._read_many(messages, "forget"))

    def forget_ids(self, ids: Iterable[str]) -> int:
        """Forget examples by the ids that `examples` gives. Returns how many there were."""
        self._refuse_if_frozen()
        return self.store.forget(self._layer, set(map(_identity, ids)))

    def forget_user(self, user: str) -> Counted:
        """Erase a user: their examples, their rules, all that these taught, and their name."""
        if not user:
            raise DespamError("name the user to erase; the site cannot be erased")
        return self.store.erase(layer_name(user))

    def examples(self, limit: int = 50, offset: int = 0) -> list[StoredExample]:
        """What this user, or else the site, has taught, newest first."""
        return self.store.examples(self._layer, limit, offset)

    def status(self) -> Status:
        return self.store.status(self._layer)

    def rules(self) -> dict[str, Action]:
        """This user's rules, or else the site's, by address or domain."""
        return dict(self.store.current([self._layer])[0].rules)

    def allow(self, sender: str) -> None:
        self.store.set_rule(self._layer, sender_pattern(sender), "allow")

    def block(self, sender: str) -> None:
        self.store.set_rule(self._layer, sender_pattern(sender), "block")

    def remove_rule(self, sender: str) -> bool:
        return self.store.set_rule(self._layer, sender_pattern(sender), None)

    def _read_many(self, messages: Iterable[RawMessage], verb: str) -> Iterator[Message]:
        if isinstance(messages, RawMessage):
            raise TypeError(f"{verb}_many takes several messages; for one, call {verb}")
        return map(self._judge.read, chain.from_iterable(in_groups(messages, _FETCHED_AT_ONCE)))

    def _is_misjudged(self, message: Message, is_spam: bool) -> bool:
        verdict = replace(self.frozen(), rules=()).verdicts([message])[0]
        return verdict.label != ("spam" if is_spam else "ham")

    def _refuse_if_frozen(self) -> None:
        if self._judge.model:
            raise ModelError("a model file cannot learn or forget; make a new one: despam train")


def _identity(example_id: str) -> bytes:
    try:
        return bytes.fromhex(example_id)
    except ValueError:
        raise DespamError(f"{example_id!r} is not an example's id; nothing was forgotten") from None


def _is_spam(label: object) -> bool:
    if label not in ("spam", "ham"):
        raise DespamError(f'a label is "spam" or "ham", not {label!r}; nothing was learned')
    return label == "spam"
