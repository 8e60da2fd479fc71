import os

import pytest
from click.testing import CliRunner
from hypothesis import settings

from despam.cli import main

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def store_path(tmp_path, monkeypatch):
    """No test reads or writes the real user's store or settings."""
    for name in [name for name in os.environ if name.startswith("DESPAM_")]:
        monkeypatch.delenv(name)
    path = tmp_path / "store" / "despam.db"
    monkeypatch.setenv("DESPAM_STORE", str(path))
    return path


@pytest.fixture
def despam():
    """Run the command line, and expect it to exit with `code`."""

    def run(*arguments, stdin=None, code=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run
