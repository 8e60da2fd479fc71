"""Learns from how the user has already sorted the mailbox, and tries itself on the newest part."""

import time
from collections.abc import Sequence
from datetime import date, timedelta

from despam.imap.bar import Trial
from despam.imap.mail import Mail
from despam.imap.output import Output
from despam.imap.pupil import Example, Pupil
from despam.imap.session import INBOX, Folder, Session
from despam.imap.state import State
from despam.verdict import Label

_MOST_EXAMPLES = 500  # From each of Junk, the archives and the inbox.
_LEFT_OUT = 0.2
_TIME_TO_SORT = timedelta(days=7)  # Until then, read mail may be spam that is yet to be filed.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Study:
    def __init__(self, session: Session, state: State, pupil: Pupil, output: Output) -> None:
        self._session, self._state, self._pupil, self._output = session, state, pupil, output
        self._found: dict[bytes, tuple[float, Mail, Label]] = {}

    def try_itself(self, junk: Folder | None, archives: Sequence[str]) -> None:
        """Learn from all folders, and set the bar by a trial."""
        self._gather(junk, archives)
        day = date.today() - _TIME_TO_SORT
        is_sorted = f"OR ANSWERED (SEEN BEFORE {day.day}-{_MONTHS[day.month - 1]}-{day.year})"
        self._take(self._session.look(INBOX), "ham", is_sorted, _MOST_EXAMPLES)
        trial, tried = self._learn_older()
        self._state.set_fact("studied", time.time())
        self._state.set_fact("bar", trial.bar)
        self._state.commit()  # Now, since a trial cannot be made again once its mail is learned.
        for line in trial.report():
            self._output.say(line)
        self._pupil.learn(tried)
        self._state.set_fact("taught", self._pupil.knows_any())

    def learn_new_folders(self, junk: Folder | None, archives: Sequence[str]) -> None:
        """Those that were named or made after the first run."""
        studied = self._state.fact("studied folders") or []
        new_junk = junk if junk and junk.name not in studied else None
        new_archives = [name for name in archives if name not in studied]
        if not self._pupil.can_learn or not (new_junk or new_archives):
            return
        self._gather(new_junk, new_archives)
        known = self._pupil.known()
        new = [(mail, label) for key, (_, mail, label) in self._found.items() if key not in known]
        self._pupil.learn(new)
        if new:
            self._output.say(f"Learned from {len(new):,} mails in folders that are new to it.")

    def _gather(self, junk: Folder | None, archives: Sequence[str]) -> None:
        """Ham is read last, so that a mail with copies on both sides counts as ham."""
        for mail in self._take(junk, "spam", "", _MOST_EXAMPLES) if junk else ():
            self._state.note_in_junk(mail.delivery, mail.uid)
        room = _MOST_EXAMPLES
        for name in archives:
            room -= len(self._take(self._session.look(name), "ham", "", room)) if room else 0
        studied = {*(self._state.fact("studied folders") or ()), *archives}
        self._state.set_fact("studied folders", sorted(studied | {junk.name} if junk else studied))

    def _learn_older(self) -> tuple[Trial, list[Example]]:
        """Returns the trial, and its examples, which are yet to be learned."""
        # What was taught before would flatter the trial, and may be a correction that must stand.
        known = self._pupil.known()
        found = sorted(self._found.values(), key=lambda each: (each[0], each[1].uid))
        older: list[Example] = []
        newest: dict[Label, list[Mail]] = {"spam": [], "ham": []}
        for label, left_out in newest.items():
            mails = [mail for _, mail, its_label in found if its_label == label]
            border = len(mails) - round(len(mails) * _LEFT_OUT)
            older += [(mail, label) for mail in mails[:border] if mail.identity not in known]
            left_out += [mail for mail in mails[border:] if mail.identity not in known]
        self._pupil.learn(older)
        spam = sum(label == "spam" for _, _, label in found)
        verb = "Learned from" if self._pupil.can_learn else "Found"
        self._output.say(f"{verb} {spam:,} spam and {len(found) - spam:,} ham in the mailbox.")
        trial = Trial({label: self._pupil.check(mails) for label, mails in newest.items()}, spam)
        return trial, [(mail, label) for label, mails in newest.items() for mail in mails]

    def _take(self, folder: Folder, label: Label, criteria: str, most: int) -> list[Mail]:
        uids = self._session.search_unmoved(folder, criteria)[-most:]
        times = self._session.arrival_times(folder, uids)
        download = self._session.download(folder, uids)
        doing = f"Learning {label} from {folder.name}"
        mails = list(self._output.with_progress(download, doing, len(uids)))
        for mail in mails:
            is_unlabelled = label == "spam" and mail.is_own_verdict
            if not is_unlabelled and not self._state.was_moved(mail.delivery):
                self._found[mail.identity] = (times.get(mail.uid, 0), mail, label)
        return mails
