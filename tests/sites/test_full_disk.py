import shutil
import sqlite3
from types import SimpleNamespace

import pytest

from oceanahead.demo.ocean import simulated_currents
from oceanahead.ocean.limits import MIB
from oceanahead.ocean.times import DAY
from oceanahead.settings import sqlite_url
from oceanahead.sites import issuing
from oceanahead.storage import disk
from tests.sites.support import START, Site, days, refusal_of, service
from tests.sites.test_database_format import FIRST_FORMAT


def test_a_full_disk_refuses_pushes_and_still_answers_and_deletes(tmp_path, monkeypatch):
    def usage(_):
        return SimpleNamespace(free=max(size - sum(file.stat().st_size for file in tmp_path.iterdir()), 0))

    size = 100 * MIB
    monkeypatch.setattr(issuing, "prepare", lambda *_: [])
    monkeypatch.setattr(disk, "shutil", SimpleNamespace(disk_usage=usage))
    with service(sqlite_url(tmp_path / "sites.db")) as http:
        large, small = Site(http, "large"), Site(http, "small")
        large.push(simulated_currents(START[None], 700, 1000, spacing=0.02))
        small.push(days(0))
        size -= usage(None).free - 12 * MIB
        later = simulated_currents(START[None] + DAY, 700, 1000, spacing=0.02)
        assert refusal_of(large.send(later)) == (503, "disk_full")
        assert http.get("/ready").json()["database"] == "full"
        size -= usage(None).free
        assert refusal_of(small.send(days(1))) == (503, "disk_full")
        assert http.get("/ready").json() == {"status": "degraded", "cache": "memory", "database": "full"}
        assert small.get()["current"]["observations"] == 1
        assert http.delete(large.path).status_code == 204
        assert (tmp_path / "sites.db").stat().st_size < MIB / 4
        assert small.push(days(1))["added"] == 1
        assert http.get("/ready").json()["status"] == "ready"


def test_a_file_of_the_first_format_shrinks_too(tmp_path):
    with service(sqlite_url(shutil.copy(FIRST_FORMAT, tmp_path))) as http:
        assert http.delete("/sites/simulated").status_code == 204
        assert Site(http, "hourly").get()["current"]["observations"] == 1
    assert (tmp_path / FIRST_FORMAT.name).stat().st_size < FIRST_FORMAT.stat().st_size


def test_sqlites_own_refusal_is_known_for_a_full_disk():
    database = sqlite3.connect(":memory:")
    database.execute("PRAGMA max_page_count = 1")
    with pytest.raises(sqlite3.OperationalError) as refusal:
        database.execute("CREATE TABLE a (b)")
    assert disk.is_out_of_space(refusal.value)
