import httpx
import pytest

from tests.support import Server, need
from tests.web.browser import WIDE, chromium, chromium_path


@pytest.fixture(scope="module")
def shared_tab():
    """Closed after each file: while Playwright's event loop runs, no other test can start one."""
    need(chromium_path(), "chromium")
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def demo(clean_environment, tmp_path_factory):
    database = f"sqlite:///{tmp_path_factory.mktemp('page')}/sites.db"
    with Server("--demo", env={"OCEANAHEAD_DATABASE_URL": database, "OCEANAHEAD_LOG_LEVEL": "warning"}) as running:
        yield running


@pytest.fixture
def api(demo):
    """A client for the test's own requests. The sites that it makes are gone afterwards."""
    with httpx.Client(base_url=demo.url, timeout=90) as client:
        yield client
        for site in client.get("/sites").json()["sites"]:
            client.delete(f"/sites/{site['name']}")


@pytest.fixture
def visit(shared_tab, demo):
    """Opens the page. It may not ask another host, or log an error beyond the refusals that the test provokes."""
    expected = {}

    def open_page(path="/", *, url=demo.url, refusals=0, viewport=WIDE):
        expected.update(origins=(f"{url}/", "data:", "blob:"), refusals=refusals)
        return shared_tab.visit(url + path, viewport)

    yield open_page
    assert [address for address in shared_tab.requests if not address.startswith(expected["origins"])] == []
    assert [error for error in shared_tab.errors if "responded with a status of 4" not in error] == []
    assert len(shared_tab.errors) == expected["refusals"], "\n".join(shared_tab.errors)
