"""Tells the user's moves from despam's own and from new mail, and learns from the user's."""

import time
from collections.abc import Sequence

from despam.imap.mail import Mail
from despam.imap.pupil import Pupil
from despam.imap.session import Folder, Session, in_batches
from despam.imap.state import State

_SECONDS_FROM_COPY_TO_DELETE = 0.5  # A client without MOVE takes a mail out of Junk in two steps.


def learn_from_junk(arrivals: Sequence[Mail], state: State, pupil: Pupil) -> list[Mail]:
    """Learn and return those that despam did not put there."""
    spam = [
        mail
        for mail in arrivals
        if state.is_kept(mail.delivery)
        or not (mail.is_own_verdict or state.was_moved(mail.delivery))
    ]
    pupil.learn([(mail, "spam") for mail in spam])
    for mail in spam:
        state.release(mail.delivery)
    return spam


def learn_from_inbox(
    session: Session,
    junk: Folder | None,
    state: State,
    pupil: Pupil,
    mails: Sequence[Mail],
    may_be_under_way: bool,
) -> list[Mail]:
    """Learn, keep and return those that came from Junk. A twin of one still there did not."""
    if junk is None:
        return []
    seen_in_junk = [
        (mail, uids)
        for mail in mails
        if (uids := set(state.junk_uids(mail.delivery))) and not state.is_kept(mail.delivery)
    ]
    asked = sorted(
        {uid for mail, uids in seen_in_junk if not mail.was_moved for uid in uids if uid}
    )

    def still_in_junk() -> set[int]:
        return {uid for some in in_batches(asked) for uid in session.among(junk, some)}

    there = still_in_junk()
    if there and may_be_under_way:
        time.sleep(_SECONDS_FROM_COPY_TO_DELETE)
        there = still_in_junk()
    ham = [mail for mail, uids in seen_in_junk if mail.was_moved or not uids <= there]
    pupil.learn([(mail, "ham") for mail in ham])
    for mail in ham:
        state.keep(mail.delivery)
    return ham
