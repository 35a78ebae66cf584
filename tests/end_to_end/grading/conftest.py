import pytest


@pytest.fixture(scope="session")
def require_sandbox(require):
    """Skip a test that grades unless bubblewrap is installed."""
    require("bwrap")
