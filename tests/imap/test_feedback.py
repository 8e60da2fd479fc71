import pytest

from despam import SpamFilter
from tests.imap.relay import Relay
from tests.imap.written import mail, mails, taught


@pytest.fixture(params=["keywords", "no keywords"])
def run(request, despam, mailbox):
    """Makes a pass, on a server that takes keywords or one that says it takes none."""
    with Relay(mailbox) as relay:
        relay.hidden = b" \\*" if request.param == "no keywords" else b""
        yield lambda *options: despam("imap", relay.url, "--once", *options)
        assert any(b" STORE " in line for line in relay.commands) <= (request.param == "keywords")


def campaign(kind):
    """Gives mails that differ only in their header, as those of one campaign do."""
    text = mail(kind).split(b"\n\n")[1].decode()
    return lambda: mail(kind, "This week", text)


def test_mail_moved_into_junk_changes_the_next_verdict(run, mailbox):
    another = campaign("ham")
    mailbox.deliver(first := another())
    run()
    mailbox.move(first, "INBOX", "Junk")
    mailbox.deliver(second := another(), wanted := mail("ham"))
    run()
    assert mailbox.mails("INBOX") == [wanted]
    assert second in mailbox.mails("Junk")


@pytest.mark.parametrize("sorted_before", [0, 15])
def test_a_correction_passes_a_raised_bar(despam, servers, sorted_before):
    mailbox, another = servers("usual").new_mailbox(), campaign("ham")
    mailbox.fill("Junk", mails("spam", sorted_before))
    mailbox.fill("Archive", mails("ham", sorted_before))
    mailbox.deliver(first := another())
    assert "sure of" in despam("imap", mailbox.url, "--once").stderr
    mailbox.move(first, "INBOX", "Junk")
    mailbox.deliver(another(), wanted := mail("ham"))
    despam("imap", mailbox.url, "--once")
    assert mailbox.mails("INBOX") == [wanted]


def test_mail_moved_back_is_ham_and_is_never_moved_again(run, despam, mailbox):
    another = campaign("spam")
    mailbox.deliver(first := another())
    run()
    mailbox.move(first, "Junk", "INBOX")
    mailbox.deliver(second := another())
    assert run().stdout == ""
    assert mailbox.mails("INBOX") == sorted([first, second])
    assert taught() == (30, 101)

    despam("block", "prizes.example")
    mailbox.renumber("INBOX")
    run()
    assert mailbox.mails("INBOX") == [first]


def test_the_user_may_change_their_mind_twice(run, mailbox):
    mailbox.deliver(spam := mail("spam"))
    run()
    for source, target, counts in [("Junk", "INBOX", (30, 101)), ("INBOX", "Junk", (31, 100))] * 2:
        mailbox.move(spam, source, target)
        run()
        assert taught() == counts


def test_junk_too_old_to_learn_is_recognised_when_it_comes_back(run, mailbox, monkeypatch):
    monkeypatch.setattr("despam.imap.study._MOST_EXAMPLES", 10)
    run()
    oldest = next(iter(mailbox.contents("Junk").values()))[0]
    mailbox.move(oldest, "Junk", "INBOX")
    run()
    assert taught() == (10, 11)


def test_a_client_that_moves_by_append_and_delete_teaches_too(run, mailbox):
    mailbox.deliver(spam := mail("spam"))
    run()
    mailbox.deliver(b"X-Mozilla-Status: 0000\n" + spam)
    with mailbox.connect() as client:
        client.select_folder("Junk")
        client.delete_messages([max(client.search())])
    assert run().stdout == ""
    assert taught() == (30, 101)


def test_its_own_moves_and_deletions_teach_nothing(run, mailbox):
    spam, ham = mail("spam"), mail("ham")
    mailbox.deliver(spam, ham)
    run()
    with SpamFilter() as spam_filter:
        before = spam_filter.examples(1000)
        run()
        mailbox.move(ham, "INBOX", "Trash")
        mailbox.move(spam, "Junk", "Trash")
        run()
        mailbox.move(spam, "Trash", "Junk")
        run()
        assert spam_filter.examples(1000) == before


def test_spam_that_is_sent_again_did_not_come_from_junk(run, mailbox):
    mailbox.deliver(spam := mail("spam"))
    run()
    mailbox.deliver(spam)
    run()
    for _ in range(2):
        mailbox.move(spam, "Junk", "Trash")
    mailbox.deliver(b"Received: from elsewhere\n" + spam)
    run()
    assert mailbox.mails("INBOX") == []
    assert taught() == (30, 100)


def test_undo_puts_back_the_last_runs_moves_for_good(run, mailbox):
    assert "Nothing was put back" in run("--undo").stderr
    mailbox.deliver(earlier := mail("spam"))
    run()
    mailbox.deliver(*(last := mails("spam", 3)))
    run()
    run()
    mailbox.move(last.pop(), "Junk", "Trash")
    mailbox.renumber("Junk")
    assert run("--undo", "--dry-run").stdout.count("would move to INBOX") == 2
    assert run("--undo").stdout.count("moved to INBOX") == 2
    assert run().stdout == run("--undo").stdout == ""
    assert mailbox.mails("INBOX") == sorted(last)
    assert all(b"\\Seen" not in flags for _, flags in mailbox.contents("INBOX").values())
    assert earlier in mailbox.mails("Junk")
    run("--undo", "--runs", 2)
    assert mailbox.mails("INBOX") == sorted([earlier, *last])
    assert taught() == (30, 100)


def test_without_its_state_the_keyword_still_guards_mail(despam, mailbox, store_path):
    mailbox.deliver(rescued := mail("spam"), mail("spam"))
    despam("imap", mailbox.url, "--once")
    mailbox.move(rescued, "Junk", "INBOX")
    next(store_path.parent.glob("imap-*")).unlink()
    despam("imap", mailbox.url, "--once")
    assert mailbox.mails("INBOX") == [rescued]
    assert taught() == (30, 100)
