from tests.imap.relay import Relay
from tests.imap.written import mail, taught

NEVER = 1000  # Seconds: no test waits long enough for a poll to help.


def is_idle(relay):
    return any(line.endswith(b" IDLE\r\n") for line in relay.commands[-1:])


def test_idle_brings_new_spam_at_once_even_after_a_drop(despam, start_despam, mailbox, eventually):
    with Relay(mailbox) as relay:
        start_despam(relay.url, "--interval", NEVER)
        for fault in (lambda: None, relay.cut):
            eventually(lambda: is_idle(relay))
            fault()
            mailbox.deliver(mail("spam"))
            eventually(lambda: not mailbox.mails("INBOX"))
        second = despam("imap", relay.url, "--once", code=2)
    assert "another despam is at work" in second.stderr
    assert len(mailbox.mails("Junk")) == 32


def test_mail_that_comes_just_before_idle_is_not_missed(start_despam, mailbox, eventually):
    late = [spam := mail("spam")]

    def deliver(_, line):
        if line.endswith(b" IDLE\r\n") and late:
            mailbox.deliver(late.pop())

    with Relay(mailbox, deliver) as relay:
        start_despam(relay.url, "--interval", NEVER)
        eventually(lambda: spam in mailbox.mails("Junk"))


def test_idle_over_tls_until_the_log_is_closed(start_despam, sorted_mailbox, monkeypatch):
    mailbox = sorted_mailbox("TLS")
    monkeypatch.setenv("SSL_CERT_FILE", str(mailbox.server.certificate))
    process = start_despam(mailbox.url, "--interval", NEVER)
    next(line for line in process.stderr if line.startswith("Watching"))
    mailbox.deliver(mail("spam"))
    assert "moved to Junk" in process.stdout.readline()
    process.stdout.close()
    mailbox.deliver(mail("spam"))
    assert "cannot log a move" in process.stderr.readline()
    assert process.wait(20) != 0


def test_a_silent_idle(start_despam, mailbox, eventually):
    impatient = "import despam.imap.sign_in as module; module.TIMEOUT_SECONDS = 1"
    with Relay(mailbox) as relay:
        start_despam(relay.url, "--interval", 0.3, prelude=impatient)
        eventually(lambda: is_idle(relay))
        relay.fall_silent()
        mailbox.deliver(spam := mail("spam"))
        eventually(lambda: spam in mailbox.mails("Junk"))
    assert sum(b"AUTHENTICATE" in line for line in relay.commands) > 1


def test_without_idle_it_polls_and_learns(start_despam, mailbox):
    with Relay(mailbox) as relay:
        relay.hidden = b" IDLE"
        process = start_despam(relay.url, "--interval", 0.1)
        next(line for line in process.stderr if line.startswith("Watching"))
        mailbox.deliver(spam := mail("spam", "Subject of the log"))
        assert "Subject of the log" in process.stdout.readline()
        mailbox.move(spam, "Junk", "INBOX")
        assert process.stderr.readline().startswith("Learned as ham: ")
        assert taught() == (30, 101)
    assert not any(b" IDLE" in line for line in relay.commands)


def test_runs_that_start_together_move_each_mail_once(start_despam, sorted_mailbox):
    mailbox = sorted_mailbox("no MOVE")
    mailbox.deliver(mail("spam"))
    processes = [start_despam(mailbox.url, "--once") for _ in range(3)]
    outputs = [process.communicate() for process in processes]
    assert sum(len(moves.splitlines()) for moves, _ in outputs) == 1
    for process, (_, notes) in zip(processes, outputs, strict=True):
        assert process.returncode == 0 or "another despam is at work" in notes
    assert (len(mailbox.mails("INBOX")), len(mailbox.mails("Junk"))) == (0, 31)
