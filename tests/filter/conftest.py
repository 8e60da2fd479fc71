from pathlib import Path

import pytest

from despam import SpamFilter, read_corpus

ROOT = Path(__file__).parents[2]


@pytest.fixture
def spam_filter():
    with SpamFilter(":memory:") as opened:
        yield opened


@pytest.fixture(scope="session")
def wanted_mail():
    return [path.read_bytes() for path in sorted(ROOT.glob("tests/mail/wanted/*.eml"))]


@pytest.fixture(scope="session")
def spam_mail():
    return [path.read_bytes() for path in sorted(ROOT.glob("tests/mail/spam/*.eml"))]


@pytest.fixture(scope="session")
def texts():
    return list(read_corpus(ROOT / "examples" / "messages.csv"))
