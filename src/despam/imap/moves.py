"""Moves mail so that an interruption at any point loses and duplicates nothing.

A move is written to the journal, then sent to the server, then settled by what the server holds.
Without MOVE, an original is removed only once its copy is known to exist.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from despam.errors import DespamError
from despam.imap.mail import Mail
from despam.imap.output import Filing, Output
from despam.imap.session import INBOX, Folder, Session
from despam.imap.state import Entry, State
from despam.verdict import Explanation

_LONGEST_SUBJECT = 200


class _Route(NamedTuple):
    source: Folder
    target: Folder  # As it was before the move.
    by_copy: bool
    run: int


def entry_for(
    mail: Mail, probability: float | None = None, explanation: Explanation | None = None
) -> Entry:
    subject = mail.message.subject[:_LONGEST_SUBJECT]
    return Entry(mail.uid, mail.delivery, probability, mail.message.sender, subject, explanation)


class Mover:
    def __init__(
        self, session: Session, state: State, output: Output, run: int, is_dry: bool
    ) -> None:
        self._session, self._state, self._output = session, state, output
        self._run, self._is_dry = run, is_dry
        self.logged = 0

    def move(self, source: Folder, entries: Sequence[Entry], target: str) -> set[int]:
        """Returns the UIDs of those that the server refused to move."""
        if self._is_dry or not entries:
            for entry in entries:
                self._log(Filing("would move", target, *entry[2:]))
            return set()
        by_copy = not self._session.client.has_capability("MOVE")
        route = _Route(source, self._session.look(target), by_copy, self._run)
        self._state.set_fact("route", route)
        self._state.set_journal(entries)
        self._state.commit()
        uids = [entry.uid for entry in entries]
        return self._settle(route, entries, self._session.transfer(source, uids, target, by_copy))

    def recover(self) -> None:
        """Settle the moves that an interruption left open."""
        if not self._is_dry and (entries := self._state.journal()):
            source, target, by_copy, run = self._state.fact("route")
            self._settle(_Route(Folder(*source), Folder(*target), by_copy, run), entries, {})

    def _log(self, filing: Filing) -> None:
        self.logged += 1
        try:
            self._output.log(filing)
        except OSError as error:  # It would be taken for a lost connection, and tried for ever.
            raise DespamError(f"cannot log a move: {error.strerror}; log elsewhere") from None

    def _settle(self, route: _Route, entries: Sequence[Entry], copies: dict[int, int]) -> set[int]:
        session, state, source = self._session, self._state, route.source
        # If the server told where each mail was moved to, the source has nothing to add.
        must_ask = route.by_copy or any(each.uid not in copies for each in entries)
        is_renumbered = must_ask and session.look(source.name).validity != source.validity
        left: set[int] = set()
        if must_ask and not is_renumbered:
            left = session.among(source, [each.uid for each in entries])
        is_undo = route.target.name == INBOX
        target = session.look(route.target.name)
        if target.validity != route.target.validity:
            copies = {}
        untold = [each for each in entries if each.uid not in copies]
        copies |= self._find_copies(route, target, untold, left, taken=set(copies.values()))
        if not is_undo:
            session.mark_as_moved(target, list(copies.values()))
        if route.by_copy and not is_renumbered:
            session.remove_copied(source, list(copies))

        for entry in entries:
            is_copied = entry.uid in copies
            if is_renumbered and route.by_copy and is_copied:
                state.keep(entry.delivery)  # Its original cannot be told from a twin, so it stays.
            if not is_undo and (is_copied or not (is_renumbered or entry.uid in left)):
                # With no copy and no original, the user was quicker, and may have moved it back.
                state.note_in_junk(entry.delivery, copies.get(entry.uid), route.run)
            if is_copied:
                self._log(Filing("moved", target.name, *entry[2:]))
        if copies and not is_undo:
            state.set_fact("last run", route.run)
        state.set_journal([])
        state.commit()
        return left - copies.keys()

    def _find_copies(
        self, route: _Route, target: Folder, entries: list[Entry], left: set[int], taken: set[int]
    ) -> dict[int, int]:
        """Recognise copies by their content, when the server's word on them is missing."""
        originals = defaultdict(list)
        for entry in entries:
            if route.by_copy or entry.uid not in left:
                originals[entry.delivery].append(entry.uid)
        if not originals:
            return {}
        first_uid = route.target.next_uid if target.validity == route.target.validity else 1
        arrivals = [uid for uid in self._session.search(target, "", first_uid) if uid not in taken]
        return {
            originals[mail.delivery].pop(): mail.uid
            for mail in self._session.download(target, arrivals)
            if originals[mail.delivery]
        }
