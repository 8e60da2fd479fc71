import tempfile
from pathlib import Path

import pytest

from tests.servers.harness import EVERY_ENTRANCE, Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Its site knows `offer` and `note`. Tests that teach do so as a user of their own."""
    folder = tmp_path_factory.mktemp("server")
    tokens = folder / "tokens"
    tokens.write_text("# Users\n\nalice-token-for-the-tests  Alice\n")
    arguments = [*EVERY_ENTRANCE, "--allow-tell", "--token-file", tokens, "--workers", 2]
    with Server(folder, *arguments) as running:
        yield running.teach()
    assert "ERROR" not in running.log


@pytest.fixture
def open_folder():
    """Unlike tmp_path, the mail programs' own users can enter it."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)
