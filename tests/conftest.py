import os
import signal
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from hypothesis import Phase, settings

from oceanahead.api.app import create_app
from oceanahead.settings import Settings
from tests.support import RedisServer, Server, need

# Shrinking a failed route can take longer than all the other tests.
_PHASES = (Phase.explicit, Phase.generate)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None, phases=_PHASES)
settings.load_profile("seeded")

# A run in the background ignores Ctrl-C and hang-ups, and the commands that the tests stop would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)

# torch's threads spin while they wait, so on busy cores two of them take many times as long as one.
os.environ["OMP_NUM_THREADS"] = "1"

REAL_DATA = Path(os.environ.get("OCEANAHEAD_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session", autouse=True)
def clean_environment(tmp_path_factory):
    """No test sees the developer's settings or touches their database."""
    with pytest.MonkeyPatch.context() as patch:
        for name in Settings.model_fields:
            patch.delenv(f"OCEANAHEAD_{name.upper()}", raising=False)
        patch.setenv("OCEANAHEAD_DATABASE_URL", f"sqlite:///{tmp_path_factory.mktemp('database')}/sites.db")
        yield


@pytest.fixture(scope="session")
def real_data():
    need(REAL_DATA.is_dir(), "real ocean data: set OCEANAHEAD_TEST_DATA to its folder")
    return REAL_DATA


@pytest.fixture(scope="session")
def http(clean_environment):
    """The service in this process, with the cache off."""
    with TestClient(create_app(Settings(cache=False)), base_url="http://127.0.0.1") as client:
        yield client


@pytest.fixture(scope="session")
def server(clean_environment):
    """`oceanahead serve` in a process of its own."""
    with Server() as running:
        yield running


@pytest.fixture
def redis_server():
    with RedisServer() as running:
        yield running
