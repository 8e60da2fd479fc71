import os

import pytest


def give_up(reason):
    """Skip a test whose program is missing, except in CI, which installs them all."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
