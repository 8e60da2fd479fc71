"""A run of `despam imap`, from signing in to the last pass, across any number of connections."""

import time
from contextlib import closing
from functools import partial
from typing import NamedTuple

from despam.errors import DespamError, StoreUnavailableError
from despam.imap.account import Account, Credentials
from despam.imap.cleaner import Cleaner
from despam.imap.folders import find_folders
from despam.imap.moves import Mover
from despam.imap.output import Output
from despam.imap.pupil import Pupil
from despam.imap.session import INBOX, Session
from despam.imap.sign_in import INTERRUPTIONS, remedy_for, sign_in
from despam.imap.state import State
from despam.imap.state_file import open_state_file, state_path
from despam.spam_filter import SpamFilter

_MOST_RETRIES = 3  # Of a single pass. A run that watches never gives up.
_FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 300


class Settings(NamedTuple):
    once: bool
    dry_run: bool
    undo: int  # How many runs, if any.
    explain: bool
    junk: str | None
    archives: tuple[str, ...]
    interval: float
    is_frozen: bool  # The filter is a model file.

    @property
    def watches(self) -> bool:
        return not (self.once or self.dry_run or self.undo)


def run(
    account: Account,
    credentials: Credentials,
    spam_filter: SpamFilter,
    settings: Settings,
    output: Output,
) -> None:
    path = state_path(account, spam_filter.store.database.location)
    with open_state_file(path, as_copy=settings.dry_run) as database:
        pupil = Pupil(spam_filter, settings.dry_run, settings.is_frozen, settings.explain)
        _Run(account, credentials, State(database), pupil, settings, output).complete()


class _Run:
    def __init__(
        self,
        account: Account,
        credentials: Credentials,
        state: State,
        pupil: Pupil,
        settings: Settings,
        output: Output,
    ) -> None:
        self._account, self._connect = account, partial(sign_in, account, credentials)
        self._state, self._pupil, self._settings, self._output = state, pupil, settings, output
        self._number = time.time_ns()
        self._has_signed_in = False
        self._failures = 0  # Since the last whole pass.

    def complete(self) -> None:
        while True:
            try:
                with closing(Session(self._connect, self._output.say)) as session:
                    self._has_signed_in = True
                    return self._work(session)
            except (*INTERRUPTIONS, StoreUnavailableError) as error:
                self._state.roll_back()
                self._pause_after(error)

    def _work(self, session: Session) -> None:
        settings, output = self._settings, self._output
        inbox = session.look(INBOX)  # After a LIST, Dovecot would take time by the inbox's size.
        may_create = not (settings.dry_run or settings.undo)
        folders = find_folders(session.client, settings.junk, settings.archives, may_create)
        mover = Mover(session, self._state, output, self._number, settings.dry_run)
        cleaner = Cleaner(session, folders, self._state, self._pupil, mover, output)
        if not settings.undo:
            cleaner.make_pass(inbox)
        elif not cleaner.undo(settings.undo):
            output.say("Nothing was put back. To reach further, give --runs.")
        if settings.dry_run:
            output.say(f"This was a dry run. A real one would move {mover.logged:,}.")
        if settings.watches:
            output.say(f"Watching {self._account}; spam goes to {folders.junk}.")
            cleaner.tells_of_lessons = True
        while settings.watches:
            self._failures = 0
            session.wait_for_mail(inbox, settings.interval)
            inbox = session.look(INBOX)
            cleaner.make_pass(inbox)

    def _pause_after(self, error: Exception) -> None:
        host, port = self._account.host, self._account.port
        if not self._has_signed_in:
            remedy = remedy_for(error, self._account)
            raise DespamError(f"cannot connect to {host} port {port} ({error}); {remedy}") from None
        if self._failures == _MOST_RETRIES and not self._settings.watches:
            raise DespamError(f"gave up on {host} ({error}); nothing is lost, so run it again")
        seconds = min(_FIRST_PAUSE_SECONDS * 2 ** min(self._failures, 20), _LONGEST_PAUSE_SECONDS)
        self._failures += 1
        self._output.say(f"Interrupted ({error}); trying again in {seconds:g} s.")
        time.sleep(seconds)
