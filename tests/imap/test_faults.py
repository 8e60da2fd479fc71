"""Whatever goes wrong, no mail is lost, duplicated or marked as read."""

import pytest

from tests.imap.relay import Relay
from tests.imap.written import mail, mails, taught


class Scene:
    """A sorted mailbox with new mail, and a wanted mail that its owner has marked as deleted."""

    def __init__(self, mailbox, junk="Junk"):
        self.mailbox, self.junk = mailbox, junk
        self.old_junk = mailbox.mails(junk)
        self.spam, self.ham = mails("spam", 3), mails("ham", 2)
        mailbox.deliver(*self.spam, self.ham[0])
        mailbox.deliver(self.ham[1], flags=["\\Deleted"])

    def assert_filed(self):
        inbox, junk = (self.mailbox.contents(name).values() for name in ("INBOX", self.junk))
        assert sorted(raw for raw, _ in inbox) == sorted(self.ham)
        assert sorted(raw for raw, _ in junk) == sorted(self.old_junk + self.spam)
        assert not any(b"\\Seen" in flags for _, flags in inbox)
        assert all(flags == {b"$DespamMoved"} for raw, flags in junk if raw in self.spam)


def once_at(words, action, skip=0):
    """Act on one command that holds the words."""
    seen = []

    def on_command(relay, line):
        if words in line:
            seen.append(line)
            if len(seen) == skip + 1:
                action(relay, line)

    return on_command


STEPS_OF_A_MOVE = [
    ("usual", b"UID MOVE", 0),
    ("usual", b"$DespamMoved)", 0),
    ("no MOVE", b"UID COPY", 0),
    ("no MOVE", b"\\Deleted)", 0),
    ("no MOVE", b"UID EXPUNGE", 0),
]


@pytest.mark.parametrize("is_carried_out", [False, True])
@pytest.mark.parametrize(
    ("server", "words", "skip"),
    [*STEPS_OF_A_MOVE, ("usual", b"BODY.PEEK", 1), ("usual", b"SEARCH", 2)],
)
def test_a_dropped_connection(despam, sorted_mailbox, server, words, skip, is_carried_out):
    scene = Scene(sorted_mailbox(server))
    drop = Relay.cut_reply if is_carried_out else lambda relay, _: relay.cut()
    with Relay(scene.mailbox, once_at(words, drop, skip)) as relay:
        result = despam("imap", relay.url, "--once")
    assert sum(b"AUTHENTICATE" in line for line in relay.commands) == 2
    scene.assert_filed()
    assert len(result.stdout.splitlines()) == 3
    assert taught() == (30, 100)


@pytest.mark.parametrize(("server", "words", "skip"), [*STEPS_OF_A_MOVE, ("usual", b"PEEK", 1)])
def test_kill_9(despam, start_despam, sorted_mailbox, server, words, skip):
    scene = Scene(sorted_mailbox(server))
    kill = once_at(words, lambda relay, line: relay.cut_reply(line, process.kill), skip)
    with Relay(scene.mailbox, kill) as relay:
        process = start_despam(relay.url, "--once")
        assert process.wait(30) == -9
        despam("imap", relay.url, "--once")
        scene.assert_filed()
        assert taught() == (30, 100)
        despam("imap", relay.url, "--undo")
    assert scene.mailbox.mails("INBOX") == sorted(scene.ham + scene.spam)


def test_a_server_that_keeps_failing_ends_a_single_pass(despam, mailbox):
    with Relay(mailbox, lambda relay, line: b"EXAMINE" in line and relay.cut()) as relay:
        assert "gave up" in despam("imap", relay.url, "--once", code=2).stderr


def test_with_neither_move_nor_uidplus_nothing_is_expunged(despam, sorted_mailbox):
    scene = Scene(sorted_mailbox("bare"))
    for _ in range(2):
        despam("imap", scene.mailbox.url, "--once")
    assert scene.mailbox.mails("Junk") == sorted(scene.old_junk + scene.spam)
    inbox = dict(scene.mailbox.contents("INBOX").values())
    assert [inbox[raw] for raw in scene.spam + scene.ham[1:]] == [{b"\\Deleted"}] * 4


def test_changed_uidvalidity_between_runs(despam, mailbox):
    mailbox.deliver(earlier := mail("spam"))
    despam("imap", mailbox.url, "--once")
    scene = Scene(mailbox)
    for folder in ("INBOX", "Junk"):
        mailbox.renumber(folder)
    despam("imap", mailbox.url, "--once")
    scene.assert_filed()
    assert earlier in scene.old_junk and taught() == (30, 100)


@pytest.mark.parametrize(
    ("words", "skip", "note"), [(b"PEEK", 2, "renumbered INBOX"), (b"SELECT", 0, "Interrupted")]
)
def test_changed_uidvalidity_within_a_pass(despam, mailbox, words, skip, note):
    scene = Scene(mailbox)

    def renumber(relay, line):
        relay.cut_reply(line, lambda: mailbox.renumber("INBOX"))

    with Relay(mailbox, once_at(words, renumber, skip)) as relay:
        assert note in despam("imap", relay.url, "--once").stderr
    scene.assert_filed()


def test_changed_uidvalidity_after_a_copy_expunges_nothing(despam, sorted_mailbox):
    scene = Scene(mailbox := sorted_mailbox("no MOVE"))

    def renumber(relay, line):
        relay.cut_reply(line, lambda: mailbox.renumber("INBOX"))

    with Relay(mailbox, once_at(b"UID COPY", renumber)) as relay:
        despam("imap", relay.url, "--once")
    assert mailbox.mails("INBOX") == sorted(scene.ham + scene.spam)
    assert mailbox.mails("Junk") == sorted(scene.old_junk + scene.spam)


@pytest.mark.parametrize("hidden", [b"", b" MOVE"])
def test_a_full_junk_folder(despam, servers, hidden):
    mailbox = servers("small Junk").new_mailbox()
    mailbox.fill("Archive", mails("ham", 100))
    mailbox.deliver(*mails("spam", 31), folder="Box.Junk")
    scene = Scene(mailbox, "Box.Junk")
    with Relay(mailbox) as relay:
        relay.hidden = hidden
        assert "did not take 2" in despam("imap", relay.url, "--once").stderr
        assert mailbox.mails("INBOX") == sorted(scene.ham + scene.spam[1:])
        for _ in range(2):
            mailbox.move(scene.old_junk.pop(), "Box.Junk", "Archive")
        despam("imap", relay.url, "--once")
    assert any(b"UID COPY" in line for line in relay.commands) == bool(hidden)
    scene.assert_filed()
    assert taught() == (31, 100)


@pytest.mark.parametrize(
    ("server", "words", "skip"),
    [("usual", b"BODY.PEEK", 2), ("usual", b"UID MOVE", 0), ("no MOVE", b"UID COPY", 0)],
)
def test_a_mail_that_vanishes(despam, sorted_mailbox, server, words, skip):
    scene = Scene(mailbox := sorted_mailbox(server))
    gone = scene.spam.pop(1)
    vanish = once_at(words, lambda *_: mailbox.move(gone, "INBOX", "Trash"), skip)
    with Relay(mailbox, vanish) as relay:
        result = despam("imap", relay.url, "--once")
    scene.assert_filed()
    assert mailbox.mails("Trash") == [gone]
    assert len(result.stdout.splitlines()) == 2 and "did not take" not in result.stderr


def test_spam_that_is_opened_meanwhile_stays(despam, mailbox):
    mailbox.deliver(spam := mail("spam"))

    def open_it(*_):
        with mailbox.connect() as client:
            client.select_folder("INBOX")
            client.add_flags([1], ["\\Seen"])

    with Relay(mailbox, once_at(b"NOOP", open_it)) as relay:
        despam("imap", relay.url, "--once")
    assert mailbox.mails("INBOX") == [spam]


def test_bad_mail_does_not_end_a_run(despam, mailbox):
    odd = [b"", b"\xff\x00\xfe" * 99, b"Subject: =?x?B?*?=\nFrom: <<", mail("ham") + b"x " * 2**21]
    unreadable = mail("spam")
    path, *_ = mailbox.fill("INBOX", [unreadable, *odd])
    mailbox.deliver(spam := mail("spam"))
    path.chmod(0)
    assert "Skipped mail 1 in INBOX" in despam("imap", mailbox.url, "--once").stderr
    assert spam in mailbox.mails("Junk")
    path.chmod(0o600)
    assert despam("imap", mailbox.url, "--once").stderr == ""
    assert unreadable in mailbox.mails("Junk")
    assert len(mailbox.mails("INBOX") + mailbox.mails("Junk")) == 30 + 2 + len(odd)


def test_a_large_folder_is_searched_and_moved_in_parts(despam, mailbox, monkeypatch):
    monkeypatch.setattr("despam.imap.session._SEARCHED_AT_ONCE", 3)
    monkeypatch.setattr("despam.imap.session._MAILS_AT_ONCE", 2)
    monkeypatch.setattr("despam.imap.cleaner._SECONDS_BETWEEN_MOVES", 0)
    scene = Scene(mailbox)
    despam("imap", mailbox.url, "--once")
    scene.assert_filed()
    assert taught() == (30, 100)


def test_a_pass_with_nothing_new_neither_searches_nor_downloads(despam, mailbox):
    Scene(mailbox)
    with Relay(mailbox) as relay:
        for _ in range(3):
            relay.commands.clear()
            despam("imap", relay.url, "--once")
    assert relay.commands and not any(b" UID " in line for line in relay.commands)
