import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file under the current folder, and return its path."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write_file
