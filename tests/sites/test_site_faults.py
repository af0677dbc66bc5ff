import signal

import pytest

from oceanahead.inference.registry import Registry
from oceanahead.settings import sqlite_url
from oceanahead.sites import issuing, scoreboard
from oceanahead.sites.store import SiteStore
from tests.sites.faults import kill_during_pushes, push_through_replicas
from tests.sites.support import Site, body_of, contents, days, refusal_of, service


def test_a_push_that_fails_at_its_last_step_leaves_nothing(empty_database, monkeypatch):
    store = SiteStore(empty_database, Registry())
    store.push("a", days(0))
    before = contents(empty_database)
    monkeypatch.setattr(scoreboard, "prune", lambda *_: 1 / 0)
    for name in ("a", "new"):
        with pytest.raises(ZeroDivisionError):
            store.push(name, days(1))
    assert contents(empty_database) == before


def test_forecasts_that_were_cut_short_are_issued_when_the_push_is_sent_again(empty_database):
    store = SiteStore(empty_database, Registry())
    store.keep("a", days(0))
    receipt = store.push("a", days(0))
    assert (receipt["unchanged"], "persistence" in receipt["issued"]) == (1, True)
    assert store.push("a", days(0))["issued"] == []


def test_pushes_go_on_while_models_run_and_a_forecast_that_they_overtake_is_dropped(empty_database, monkeypatch):
    store, run_model = SiteStore(empty_database, Registry()), issuing.run_model

    def push_meanwhile(*arguments):
        monkeypatch.setattr(issuing, "run_model", run_model)
        assert store.push("other", days(0))["added"] == store.push("a", days(1))["added"] == 1
        return run_model(*arguments)

    monkeypatch.setattr(issuing, "run_model", push_meanwhile)
    assert store.push("a", days(0))["issued"] == []
    assert store.skill("a") == []
    assert len(contents(empty_database)["issues"]) == 2


def test_a_killed_service_keeps_every_acknowledged_push_and_no_half_of_another(empty_database):
    acknowledged, _ = kill_during_pushes(empty_database, kills=1)
    assert acknowledged >= 2


def test_concurrent_pushes_through_two_replicas_end_as_a_serial_run(postgres, redis_server):
    one, other, serial = push_through_replicas(postgres.new_database(), redis_server.url, 12)
    assert one == other == serial


def test_predictions_go_on_while_postgresql_is_down_and_sites_recover(postgres):
    url = postgres.new_database()

    def check_down():
        response = site.send(days(1))
        assert (*refusal_of(response), response.headers["Retry-After"]) == (503, "database_unavailable", "1")
        assert site.http.get("/ready").json() == {"status": "degraded", "cache": "memory", "database": "down"}
        assert site.http.post("/predict/current", **body_of(days(*range(10)))).status_code == 200

    postgres.stop()
    with service(f"{url}?connect_timeout=2") as http:
        site = Site(http, "a")
        try:
            check_down()
        finally:
            postgres.start()
        site.push(days(0))
        postgres.process.send_signal(signal.SIGSTOP)
        try:
            check_down()
        finally:
            postgres.process.send_signal(signal.SIGCONT)
        assert site.push(days(0, 1))["unchanged"] == 1
        assert http.get("/ready").json()["status"] == "ready"


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    (file := tmp_path / "notes.db").write_text("not a database" * 100)
    with service(sqlite_url(file)) as http:
        assert refusal_of(Site(http, "a").send(days(0))) == (503, "database_unavailable")
    assert file.read_text() == "not a database" * 100
