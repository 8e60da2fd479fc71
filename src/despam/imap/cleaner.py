"""One pass over a mailbox: learn what the user has moved, then file new spam.

Each step is safe to repeat, and a cursor moves only past mail that has been dealt with.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from despam.imap.bar import should_move
from despam.imap.feedback import learn_from_inbox, learn_from_junk
from despam.imap.folders import Folders
from despam.imap.mail import Mail
from despam.imap.moves import Mover, entry_for
from despam.imap.output import Output
from despam.imap.pupil import Pupil
from despam.imap.session import INBOX, Folder, Session, in_batches
from despam.imap.state import Entry, State
from despam.imap.study import Study
from despam.verdict import Label

_UNTOUCHED = "UNSEEN UNANSWERED UNFLAGGED"
_MOST_OLD_JUNK = 10_000  # It is noted, so that it is recognised if the user takes it out.
_SECONDS_BETWEEN_MOVES = 5  # Each move makes the server open both folders anew.
_RETRY_SECONDS = 300
_STUDY_AGAIN_SECONDS = 7 * 24 * 3600


@dataclass
class Cleaner:
    session: Session
    folders: Folders
    state: State
    pupil: Pupil
    mover: Mover
    output: Output
    tells_of_lessons: bool = False  # Cron would mail each such line.
    _next_retry: dict[str, float] = field(default_factory=dict)

    def make_pass(self, inbox: Folder) -> None:
        """Junk is looked at after the inbox, so a correction made before a mail came counts."""
        self.mover.recover()
        junk = self._look_at_junk()
        # A store that was deleted or emptied no longer deserves the trial's trust.
        is_forgotten = self.state.fact("taught") and not self.pupil.knows_any()
        if self.state.fact("studied") is None or is_forgotten:
            self._study().try_itself(junk, self.folders.archives)
        self._study().learn_new_folders(junk, self.folders.archives)
        if junk:
            self._follow(junk)
        is_stale = time.time() > self.state.fact("studied") + _STUDY_AGAIN_SECONDS
        if is_stale and self.state.fact("bar") is not None:
            self._study().try_itself(junk, self.folders.archives)
        old, new = self._due(inbox, _UNTOUCHED)
        self._sweep(inbox, old + new, partial(self._find_spam, junk, set(new)))

    def undo(self, runs: int) -> int:
        """Returns how many of the last runs' moves were still in Junk, and were put back."""
        self.mover.recover()
        run, junk = self.state.fact("last run"), self._look_at_junk()
        if run is None or junk is None:
            return 0
        self._follow(junk)
        count = 0
        for uids in in_batches(self.state.moved_by(run, runs)):
            there = sorted(self.session.among(junk, uids))
            entries = list(map(entry_for, self.session.download(junk, there)))
            for entry in entries:
                self.state.keep(entry.delivery)
            count += len(entries) - len(self.mover.move(junk, entries, INBOX))
        return count

    def _look_at_junk(self) -> Folder | None:
        if self.folders.junk is None:
            return None
        junk = self.session.look(self.folders.junk)
        if not self.state.cursor(junk) or self.state.fact("junk") != junk.name:
            self.state.set_fact("junk", junk.name)
            self.state.forget_junk_uids()
            self.state.start(junk)
        return junk

    def _study(self) -> Study:
        return Study(self.session, self.state, self.pupil, self.output)

    def _follow(self, junk: Folder) -> None:
        old, new = self._due(junk, "")
        uids, arrived = old[-_MOST_OLD_JUNK:] + new, set(new)
        noted = self.state.noted_in_junk(uids[0]) if uids else set()

        def note(mails: list[Mail]) -> list[Entry]:
            arrivals = [mail for mail in mails if mail.uid in arrived]
            self._tell("spam", learn_from_junk(arrivals, self.state, self.pupil))
            for mail in mails:
                self.state.note_in_junk(mail.delivery, mail.uid)
            return []

        self._sweep(junk, [uid for uid in uids if uid not in noted], note)

    def _find_spam(self, junk: Folder | None, arrived: set[int], mails: list[Mail]) -> list[Entry]:
        from_junk = partial(learn_from_inbox, self.session, junk, self.state, self.pupil)
        arrivals = [mail for mail in mails if mail.uid in arrived]
        self._tell("ham", from_junk(arrivals, may_be_under_way=True))
        unread = [mail for mail in mails if "\\seen" not in mail.flags and not mail.was_moved]
        verdicts = dict(zip((mail.uid for mail in unread), self.pupil.check(unread), strict=True))
        bar = self.state.fact("bar")
        spam = [mail for mail in unread if should_move(verdicts[mail.uid], bar)]
        from_junk([mail for mail in spam if mail.uid not in arrived], may_be_under_way=False)
        return [
            entry_for(mail, verdicts[mail.uid].probability, self.pupil.explain(mail))
            for mail in spam
        ]

    def _tell(self, label: Label, learned: list[Mail]) -> None:
        for mail in learned if self.tells_of_lessons and self.pupil.can_learn else ():
            entry = entry_for(mail)
            self.output.say(f"Learned as {label}: {entry.sender}  {entry.subject}")

    def _file(self, inbox: Folder, spam: list[Entry]) -> set[int]:
        """Returns the UIDs of those that the server refused to move."""
        # The user may have opened it since it was downloaded.
        untouched = self.session.among(inbox, [entry.uid for entry in spam], _UNTOUCHED)
        entries = [
            entry
            for entry in spam
            if entry.uid in untouched and not self.state.is_kept(entry.delivery)
        ]
        return self.mover.move(inbox, entries, self.folders.junk or "Junk")

    def _due(self, folder: Folder, criteria_if_old: str) -> tuple[list[int], list[int]]:
        """UIDs to deal with: of mail that was there when despam first looked, and of the rest."""
        cursor = self.state.cursor(folder) or self.state.start(folder)
        at_first = folder._replace(next_uid=cursor.first_new)
        uids = self.session.search(at_first, criteria_if_old, cursor.next_uid)
        uids += self.session.search(folder, "", max(cursor))
        if time.monotonic() >= self._next_retry.get(folder.name, 0):
            self._next_retry[folder.name] = time.monotonic() + _RETRY_SECONDS
            uids = self.state.postponed(folder) + uids
        old = [uid for uid in uids if uid < cursor.first_new]
        return old, uids[len(old) :]

    def _sweep(
        self, folder: Folder, uids: list[int], handle: Callable[[list[Mail]], list[Entry]]
    ) -> None:
        """`handle` returns those of the mails that are to go to Junk."""
        batches = deque(in_batches(uids))
        while batches:
            tried: list[int] = []
            spam: list[Entry] = []
            unfinished: set[int] = set()
            for some in _for_a_while(batches):
                mails = list(self.session.download(folder, some))
                unfinished |= self.session.among(folder, set(some) - {mail.uid for mail in mails})
                spam += handle(mails)
                tried += some
            for entries in in_batches(spam):
                unfinished |= self._file(folder, entries)
            self.state.postpone(folder, unfinished, tried)
            self.state.advance(folder, tried[-1] + 1)
            self.state.commit()
        self.state.advance(folder, folder.next_uid)
        self.state.commit()


def _for_a_while(batches: deque[list[int]]) -> Iterator[list[int]]:
    """Take the first batch, and more until it is time to move what has been found."""
    end = time.monotonic() + _SECONDS_BETWEEN_MOVES
    yield batches.popleft()
    while batches and time.monotonic() < end:
        yield batches.popleft()
