import subprocess
import sys

import numpy as np
import pytest

from oceanahead import Client, forecast_current, forecast_ssp
from oceanahead.demo import site as demo
from oceanahead.errors import InvalidInput, NotFound
from oceanahead.settings import sqlite_url
from tests.sites.support import Site, days, refusal_of, service
from tests.support import EXAMPLES


def test_the_client_keeps_a_site(server):
    currents, profiles = EXAMPLES / "currents.json", EXAMPLES / "profiles.json"
    with Client(server.url) as client:
        assert client.push_currents("bay", currents, until="2024-03-09")["added"] == 9
        assert client.push_currents("bay", currents, interval="1d")["added"] == 1
        assert client.push_casts("bay", profiles)["added"] == 24
        box = (35.5, -40.5, 36.5, -39.5)
        expected = forecast_current(currents, steps=2, box=box).u
        np.testing.assert_array_equal(client.site_current("bay", steps=2, box=box).u[-2:], expected[-2:])
        np.testing.assert_array_equal(client.site_ssp("bay").sound_speed, forecast_ssp(profiles).sound_speed)
        assert client.site_ssp("bay", position=(36.1, -40.1)).lat == pytest.approx(36.1)
        assert {row["forecasts"] for row in client.site_skill("bay", days=5)} == {1}
        assert client.site("bay")["tasks"] == ["current", "ssp"]
        assert "bay" in [site["name"] for site in client.sites()]
        with pytest.raises(InvalidInput, match="cannot name a site"):
            client.delete_site("other/../bay")
        client.delete_site("bay")
        with pytest.raises(NotFound):
            client.site_skill("bay")


def test_the_demo_site_is_read_only_labelled_and_outside_the_database(tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "pushes", lambda: [days(*range(10))])
    with service(sqlite_url(tmp_path / "sites.db"), demo=True) as http:
        site = Site(http, demo.NAME)
        assert [(s["name"], s["simulated"]) for s in http.get("/sites").json()["sites"]] == [(demo.NAME, True)]
        assert site.get("/current")["notes"][0].startswith("Simulated")
        assert refusal_of(site.send(days(10))) == refusal_of(http.delete(site.path)) == (403, "read_only")
        assert list(tmp_path.iterdir()) == []
        Site(http, "mine").push(days(0))
        assert len(http.get("/sites").json()["sites"]) == 2
    with service(sqlite_url(tmp_path / "sites.db")) as http:
        assert [site["name"] for site in http.get("/sites").json()["sites"]] == ["mine"]


def test_a_service_with_no_sites_loads_no_sqlalchemy(tmp_path):
    program = f"""
import sys
from fastapi.testclient import TestClient
from oceanahead.api.app import create_app
from oceanahead.settings import Settings
app = create_app(Settings(database_url={sqlite_url(tmp_path / "sites.db")!r}))
with TestClient(app, base_url="http://localhost") as http:
    assert http.get("/ready").json()["database"] == "unused"
    assert http.get("/sites").json() == {{"sites": []}}
assert "sqlalchemy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
