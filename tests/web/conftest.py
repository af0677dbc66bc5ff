import httpx
import pytest

from tests.support import Server, need
from tests.web.browser import Tab, chromium, chromium_path


@pytest.fixture(scope="package")
def browser():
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
def visit(browser, demo):
    """Opens the page. No visit may ask another host, or log an error beyond the refusals that the test provokes."""
    visits = []

    def open_tab(path="/", *, url=demo.url, refusals=0, **options):
        visits.append((Tab(browser, url + path, **options), url, refusals))
        return visits[-1][0]

    yield open_tab
    for tab, url, refusals in visits:
        tab.page.context.close()
        assert [address for address in tab.requests if not address.startswith((f"{url}/", "data:", "blob:"))] == []
        assert [error for error in tab.errors if "responded with a status of 4" not in error] == []
        assert len(tab.errors) == refusals
