import gc
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from falsework.storage import cache_folder

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

gc.set_threshold(50_000)  # the providers' libraries make each collection slow

REAL_CACHE = cache_folder()


@pytest.fixture(scope="session", autouse=True)
def interruptible():
    """A shell's background job ignores Ctrl-C, and so would each process that a test interrupts."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def fresh_user(tmp_path_factory, monkeypatch):
    """Every test is a new user: no settings, no keys, nothing stored."""
    for name in list(os.environ):
        if name.startswith("FALSEWORK_") or name.endswith(("_API_KEY", "_BASE_URL", "_ENDPOINT")):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("user")
    for kind in ("cache", "config", "state"):
        monkeypatch.setenv(f"FALSEWORK_{kind.upper()}_DIR", str(home / kind))


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """Quick repairs stop by their work alone, so that no test depends on the machine's speed."""
    monkeypatch.setattr("falsework.quickfix.trials._BUSY", -1)


@pytest.fixture
def real_cache(fresh_user, monkeypatch):
    """The developer's own cache, so that weights are fetched only once."""
    monkeypatch.setenv("FALSEWORK_CACHE_DIR", str(REAL_CACHE))


@pytest.fixture(scope="session")
def sandbox():
    from falsework.sandbox import Sandbox

    with Sandbox() as opened:
        yield opened
