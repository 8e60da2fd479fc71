"""What is particular to a store across a network."""

import asyncio
import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from despam import SpamFilter
from despam.errors import StoreError, StoreUnavailableError
from despam.servers.service import Service
from despam.store import revisions
from despam.store.postgres_connection import Connection
from tests.store.helpers import (
    connected,
    counts,
    eventually,
    mail,
    output,
    python,
    scores,
    stored_scores,
    text,
)
from tests.store.postgres_server import PASSWORD

pytestmark = pytest.mark.parametrize("store", ["postgres"], indirect=True)

CHECK_AFTER_A_FORK = """
import os
site = SpamFilter()
before = scores(site)
if not os.fork():
    eventually(lambda: scores(site) != before)
    site.learn(text(2), "ham")
    os._exit(0)
site.learn(text(1), "spam")
assert os.wait()[1] == 0
print(counts(site))
"""


@pytest.fixture
def waits(monkeypatch):
    """Grows whenever the test's own thread connects to the server or waits for it."""
    calls = []

    def noting(function):
        def noted(*arguments, **options):
            calls.extend(
                [function] if threading.current_thread() is threading.main_thread() else []
            )
            return function(*arguments, **options)

        return noted

    for name in ("wait", "connect"):
        monkeypatch.setattr(Connection, name, noting(getattr(Connection, name)))
    return calls


def is_refused(call, *arguments):
    try:
        call(*arguments)
    except StoreUnavailableError:
        return True
    return False


def test_a_check_makes_no_round_trip_once_its_user_is_loaded(site, waits):
    with SpamFilter(user="ann") as elsewhere:
        elsewhere.learn(text(1), "spam")
        ann = site.for_user("ann")
        scores(ann)
        assert waits
        elsewhere.learn(text(1), "ham")
        waits.clear()
        eventually(lambda: ann.check(text(1)).label == "ham")
        scores(site.for_user("a stranger"))
        assert not waits


def test_a_lesson_that_begins_first_and_commits_last_is_not_missed(store, site, monkeypatch):
    has_begun, may_end = threading.Event(), threading.Event()

    def stalled_once(tensors, save=revisions.save):
        if not has_begun.is_set():
            has_begun.set()
            assert may_end.wait(20)
        return save(tensors)

    with (
        SpamFilter(user="ann") as ann,
        SpamFilter(user="bob") as bob,
        ThreadPoolExecutor() as threads,
    ):
        ann.learn(text(1), "ham")
        assert site.for_user("ann").check(text(1)).label == "ham"
        monkeypatch.setattr(revisions, "save", stalled_once)
        slow = threads.submit(ann.learn, text(1), "spam")
        assert has_begun.wait(20)
        bob.learn(text(1), "spam")
        eventually(lambda: scores(site.for_user("bob")) == scores(bob))
        may_end.set()
        assert slow.result()
        eventually(lambda: scores(site.for_user("ann")) == scores(ann))


@pytest.mark.parametrize("outage", ["down", "frozen"])
def test_checks_go_on_through_an_outage(despam, postgres, store, site, waits, outage):
    ann, bob = site.for_user("ann"), site.for_user("bob")
    despam("learn", "--user", "bob", "--ham-text", text(1))
    site.learn(text(1), "spam")
    ann.learn(text(2), "spam")
    of_site, of_ann = scores(site), scores(ann)
    with getattr(postgres, outage)():
        waits.clear()
        assert (scores(ann), scores(site.for_user("a stranger"))) == (of_ann, of_site)
        assert not waits
        assert is_refused(ann.learn, text(3), "spam")
        assert is_refused(bob.check, text(1))  # The site's verdict would lose it.
        waits.clear()
        assert is_refused(bob.check, text(1)) and is_refused(ann.forget, text(2))
        assert scores(ann) == of_ann
        assert not waits
        despam("learn", "--spam-text", text(3), code=75)
    despam("learn", "--user", "ann", "--ham-text", text(4))
    expected = stored_scores(store, "ann")
    eventually(lambda: scores(ann) == expected and not is_refused(bob.check, text(1)))
    assert bob.check(text(1)).label == "ham"
    assert ann.learn(text(3), "spam")
    assert counts(ann) == (2, 1)


def test_a_server_answers_others_while_it_waits_for_a_users_layer(despam, postgres, site, waits):
    async def check_both():
        with Service(site) as service:
            of_bob = service.check("bob", text(1))
            assert (await service.check(None, text(1))).label == "spam"
            assert not of_bob.done()
            with pytest.raises(StoreUnavailableError):
                await of_bob

    despam("learn", "--user", "bob", "--ham-text", text(1))
    site.learn(text(1), "spam")
    scores(site)
    with postgres.frozen():
        waits.clear()
        asyncio.run(check_both())
        assert not waits


def test_a_node_that_starts_during_an_outage_recovers(despam, postgres, site):
    despam("learn", "--spam-text", text(1))
    with SpamFilter() as teacher:
        teacher.learn(text(2), "ham")
        with postgres.down():
            assert is_refused(site.check, text(1))
            assert despam("filter", stdin=mail(1)).stdout_bytes == mail(1)
        assert teacher.learn(text(3), "spam")  # Its idle connection is dead.
        eventually(lambda: not is_refused(scores, site) and scores(site) == scores(teacher))


def test_a_forked_process_follows_the_store_by_itself(store):
    assert output(python(CHECK_AFTER_A_FORK)) == "(1, 1)\n"


def test_a_role_that_may_only_read_checks_and_cannot_teach(despam, postgres, store, site):
    site.learn(text(1), "spam")
    postgres.sql(f"CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}'")
    url = store.replace("//mail:", "//reader:")
    assert "permission denied" in despam("status", "--store", url, code=2).stderr
    with connected(store) as owner:
        owner.execute("GRANT USAGE ON SCHEMA despam TO reader")
        owner.execute("GRANT SELECT ON ALL TABLES IN SCHEMA despam TO reader")
    assert stored_scores(url) == scores(site)
    assert "owner" in despam("learn", "--ham-text", text(2), "--store", url, code=2).stderr


def test_a_full_disk_refuses_the_whole_lesson(despam, store, site):
    site.learn(text(1), "spam")
    with connected(store) as owner:
        owner.execute("""
            CREATE FUNCTION fail() RETURNS trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql;
            CREATE TRIGGER disk BEFORE INSERT ON changes EXECUTE FUNCTION fail()
        """)
    assert "disk_full" in despam("learn", "--ham-text", text(1), code=75).stderr
    assert [each.label for each in site.examples()] == ["spam"]
    assert stored_scores(store) == scores(site)


def test_the_password_is_never_shown(despam, postgres, store, tmp_path):
    in_query = f"{store.replace(':' + PASSWORD, '')}?password={PASSWORD}"
    shown = []
    for url in (store, in_query):
        for command in (
            *("learn --spam-text hi", "learn --ham-text hi --json", "forget --text hi", "status"),
            *("status --json", f"export {tmp_path}/all", f"import --replace {tmp_path}/all"),
        ):
            shown.append(despam(*command.split(), "--store", url).output)
            assert f"postgresql://mail@127.0.0.1:{postgres.port}/store" in shown[-1]
    for url in (
        *(store.replace(PASSWORD, f"xyzzy{sign}plugh") for sign in "_@/?#% "),
        *(store.replace("://", typo) for typo in (":/", "+psycopg://", "s://")),
        *(f"{store}_missing", f"{store}?nonsense=1", f"{in_query}&plugh", store.partition("@")[0]),
        f"host=127.0.0.1 port={postgres.port} password={PASSWORD}",
    ):
        with pytest.raises(StoreError) as caught, SpamFilter(url) as spam_filter:
            spam_filter.learn("hi", "spam")
        shown += traceback.format_exception(caught.value)
    assert [each for each in shown if "xyzzy" in each or "plugh" in each] == []


def test_a_missing_driver_names_the_extra(store):
    script = "import sys; sys.modules['psycopg'] = None; from despam.cli import main; main()"
    ran = subprocess.run([sys.executable, "-c", script, "status"], capture_output=True, text=True)
    assert "pip install '.[postgres]'" in ran.stderr
