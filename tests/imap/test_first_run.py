import json
import sqlite3
import stat
from contextlib import closing

import pytest

from despam import SpamFilter
from tests.imap.relay import Relay
from tests.imap.written import mail, mails, taught

MOVED = b"$DespamMoved"


def test_one_command_learns_reports_and_files_unread_spam(despam, mailbox):
    spam, ham, read, flagged = mail("spam", "Prize \x1b[2J"), mail("ham"), *mails("spam", 2)
    mailbox.deliver(spam, ham)
    mailbox.deliver(read, flags=["\\Seen"])
    mailbox.deliver(flagged, flags=["\\Flagged"])
    result = despam("imap", mailbox.url, "--once")
    assert "Learned from 30 spam and 100 ham" in result.stderr
    assert "moved 6 of 6 spam (100.0%) and 0 of 20 ham (0.0%)" in result.stderr
    assert "sure of" not in result.stderr
    (line,) = result.stdout.splitlines()
    assert "moved to Junk" in line and "Prize" in line and "\x1b" not in line
    assert list(mailbox.contents("INBOX").values()) == [
        (ham, set()),
        (read, {b"\\Seen"}),
        (flagged, {b"\\Flagged"}),
    ]
    assert (spam, {MOVED}) in mailbox.contents("Junk").values()
    assert taught() == (30, 100)


def test_it_learns_only_what_a_person_has_sorted(despam, servers):
    mailbox = servers("usual").new_mailbox()
    mailbox.fill("Archive.2024", mails("ham", 1))
    mailbox.fill("INBOX", mails("ham", 2), "S", days_old=10)
    mailbox.fill("INBOX", mails("ham", 4), "RS")
    mailbox.fill("INBOX", mails("ham", 8), "S")
    mailbox.fill("INBOX", mails("ham", 16), days_old=10)
    mailbox.fill("Trash", mails("ham", 32), "S", days_old=10)
    mailbox.fill("Archive", mails("ham", 64), "ST")
    mailbox.fill("Junk", mails("spam", 1))
    mailbox.deliver(mail("spam"), folder="Junk", flags=[MOVED])
    header = b"X-Spam-Status: Yes, score=9.0 required=5.0 verdict=spam probability=0.998\n"
    mailbox.deliver(header + mail("spam"), folder="Junk")
    despam("imap", mailbox.url, "--once")
    assert taught() == (1, 1 + 2 + 4)


def test_it_takes_a_bounded_number_and_tries_itself_on_the_newest(despam, mailbox, monkeypatch):
    monkeypatch.setattr("despam.imap.study._MOST_EXAMPLES", 40)
    # The newest spam, by its date and not by its UID, reads just like ham.
    mailbox.fill("Junk", mails("ham", 8), days_old=1)
    mailbox.fill("Junk", mails("spam", 20), days_old=5)
    assert "0 of 8 spam" in despam("imap", mailbox.url, "--once").stderr
    assert taught() == (40, 40)


def test_gmails_all_mail_and_trash_teach_nothing(despam, servers):
    mailbox = servers("Gmail's folders").new_mailbox()
    for folder in ("Tous", "Seau", "Pourriel"):
        mailbox.fill(f"[Gmail].{folder}", mails("spam", 3), "S", days_old=30)
    for option, folder in (("--archive", "Tous"), ("--archive", "Seau"), ("--junk", "Seau")):
        result = despam("imap", mailbox.url, "--once", option, f"[Gmail].{folder}", code=2)
        assert "cannot serve" in result.stderr
    despam("imap", mailbox.url, "--once")
    assert taught() == (3, 0)


def test_with_too_little_mail_it_moves_only_what_it_is_sure_of(despam, servers):
    mailbox = servers("usual").new_mailbox()
    with SpamFilter(starter=False) as spam_filter:
        spam_filter.learn_many((mail(kind), kind) for kind in ("spam", "ham") * 100)
        # Ever more of a wanted mail's words, so that the scores run from high to low.
        ham_text = mail("ham").split(b"\n\n")[1]
        inbox = [mail("spam") + ham_text[:length] for length in range(0, 300, 6)]
        inbox += [mail("spam", text=ham_text.decode()[:length]) for length in range(9, 300, 6)]
        verdicts = dict(zip(inbox, spam_filter.check_many(inbox), strict=True))
    mailbox.fill("INBOX", inbox)
    assert "too little" in despam("imap", mailbox.url, "--once").stderr
    assert any(each.label == "spam" and each.probability < 0.99 for each in verdicts.values())
    assert mailbox.mails("Junk") == sorted(raw for raw in inbox if verdicts[raw].score > 4.6)


def test_if_ham_would_be_lost_the_bar_rises_above_it(despam, mailbox):
    mailbox.fill("Archive", mails("spam", 3), days_old=1)
    result = despam("imap", mailbox.url, "--once")
    assert "3 of 21 ham" in result.stderr
    assert "more than 1% of wanted mail" in result.stderr
    assert "0 of 21 ham" in result.stderr.splitlines()[-1]


def test_a_raised_bar_falls_once_there_is_enough_mail(despam, servers, monkeypatch):
    mailbox = servers("usual").new_mailbox()
    assert "too little" in despam("imap", mailbox.url, "--once").stderr
    mailbox.fill("Junk", mails("spam", 30))
    mailbox.fill("Archive", mails("ham", 100))
    assert despam("imap", mailbox.url, "--once").stderr == ""
    monkeypatch.setattr("despam.imap.cleaner._STUDY_AGAIN_SECONDS", 0)
    report = despam("imap", mailbox.url, "--once").stderr
    assert "0 of 20 ham" in report and "sure of" not in report


def test_earlier_lessons_stand_and_do_not_flatter_the_trial(despam, mailbox):
    corrected = mail("spam")
    mailbox.fill("Archive", [corrected])
    with SpamFilter() as spam_filter:
        spam_filter.learn(corrected, "spam")
    assert "0 of 19 ham" in despam("imap", mailbox.url, "--once").stderr
    assert taught() == (31, 100)


def test_folders_that_are_named_later_are_learned_once(despam, mailbox):
    mailbox.fill("Bills", mails("ham", 3))
    mailbox.fill("Rubbish", mails("spam", 2))
    despam("imap", mailbox.url, "--once")
    command = ["imap", mailbox.url, "--once", "--archive", "Bills", "--junk", "Rubbish"]
    assert "Learned from 5 mails" in despam(*command).stderr
    assert despam(*command).stderr == ""
    assert taught() == (32, 103)


def test_an_emptied_store_learns_from_the_mailbox_again(despam, mailbox):
    despam("imap", mailbox.url, "--once", "--user", "ann")
    with SpamFilter() as spam_filter:
        spam_filter.forget_user("ann")
    again = despam("imap", mailbox.url, "--once", "--user", "ann")
    assert "Learned from 30 spam and 100 ham" in again.stderr


def test_it_explains_its_moves_if_asked(despam, mailbox):
    mailbox.deliver(mail("spam", "jackpot", "casino"))
    assert "subject  jackpot" in despam("imap", mailbox.url, "--dry-run", "--explain").stdout
    moved = json.loads(despam("imap", mailbox.url, "--once", "--explain", "--json").stdout)
    assert "jackpot" in [clue["text"] for clue in moved["spam_clues"]]


def test_a_dry_run_changes_nothing_and_foretells_the_real_run(despam, mailbox, store_path):
    mailbox.deliver(*mails("spam", 2), mail("ham"))
    despam("learn", "--ham-text", "A store that is already there")
    with Relay(mailbox) as relay:
        dry = despam("imap", relay.url, "--dry-run", "--json")
        sent = {b" ".join(line.split()[1:3]).removeprefix(b"UID ") for line in relay.commands}
        verbs = {command.split()[0] for command in sent if command}
        harmless = b"CAPABILITY AUTHENTICATE LIST STATUS EXAMINE SEARCH FETCH NOOP"
        assert verbs <= set(harmless.split())
        assert taught() == (0, 1)
        assert not list(store_path.parent.glob("imap-*"))
        real = despam("imap", relay.url, "--once", "--json")
        mailbox.deliver(mail("spam"))
        assert "would move" in despam("imap", relay.url, "--dry-run").stdout
        assert "moved" in despam("imap", relay.url, "--once").stdout
    listed, moved = ([json.loads(line) for line in run.stdout.splitlines()] for run in (dry, real))
    assert dry.stderr == f"{real.stderr}This was a dry run. A real one would move 2.\n"
    assert [each["action"] for each in listed + moved] == ["would move"] * 2 + ["moved"] * 2
    assert [each["subject"] for each in listed] == [each["subject"] for each in moved]


@pytest.mark.parametrize(
    ("junk", "archive", "options"),
    [
        ("Courrier indésirable", "Архив", []),
        ("INBOX.Spam", "INBOX.Archives", []),
        ('不要 & "mail"', "Über.Alles", ["--junk", '不要 & "mail"', "--archive", "über/alles"]),
    ],
)
def test_folders_by_usual_or_given_names(despam, servers, junk, archive, options):
    mailbox = servers("bare").new_mailbox()
    mailbox.fill(junk, mails("spam", 30))
    mailbox.fill(archive, mails("ham", 100))
    mailbox.deliver(spam := mail("spam"))
    despam("imap", mailbox.url, "--once", *options)
    assert spam in mailbox.mails(junk)


def test_junk_is_made_if_there_is_none_but_not_if_it_is_misspelt(despam, servers):
    mailbox = servers("bare").new_mailbox()
    assert "no folder Jnuk" in despam("imap", mailbox.url, "--junk", "Jnuk", code=2).stderr
    despam("block", "prizes.example")
    mailbox.deliver(spam := mail("spam"))
    assert "would move" in despam("imap", mailbox.url, "--dry-run").stdout
    assert not mailbox.directory("Junk").exists()
    despam("imap", mailbox.url, "--once")
    assert mailbox.mails("Junk") == [spam]


def test_a_model_file_judges_and_learns_nothing(despam, mailbox, tmp_path, store_path):
    for kind in ("spam", "ham"):
        (tmp_path / kind).mkdir()
        for number, raw in enumerate(mails(kind, 30)):
            (tmp_path / kind / f"{number}.eml").write_bytes(raw)
    model = tmp_path / "bayes.model"
    folders = ["--spam", tmp_path / "spam", "--ham", tmp_path / "ham"]
    despam("train", *folders, "--model", "bayes", "-o", model)
    mailbox.deliver(spam := mail("spam"))
    despam("imap", mailbox.url, "--once", "--model", model)
    mailbox.move(spam, "Junk", "INBOX")
    despam("imap", mailbox.url, "--once", "--model", model)
    assert mailbox.mails("INBOX") == [spam]
    assert not store_path.exists()


def test_the_state_is_private_and_has_a_version(despam, mailbox, store_path):
    despam("imap", mailbox.url, "--once")
    (path,) = store_path.parent.glob("imap-*")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    assert "upgrade despam" in despam("imap", mailbox.url, "--once", code=2).stderr
    path.write_text("not a database" * 20)
    assert "move it away" in despam("imap", mailbox.url, "--once", code=2).stderr
