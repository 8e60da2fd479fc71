import pytest

from despam import SpamFilter
from tests.needs import give_up
from tests.store.postgres_server import PostgresServer, programs


@pytest.fixture(scope="session")
def postgres():
    if not programs():
        give_up("PostgreSQL's server is not installed; on Debian: apt-get install postgresql")
    with PostgresServer(fsync=False) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, store_path, monkeypatch):
    """The default store, which does not exist yet, on each database in turn."""
    location = str(store_path)
    if request.param == "postgres":
        location = request.getfixturevalue("postgres").new_store()
    elif request.param == "memory":
        location = ":memory:"
    monkeypatch.setenv("DESPAM_STORE", location)
    return location


@pytest.fixture
def site(store):
    with SpamFilter() as spam_filter:
        yield spam_filter
