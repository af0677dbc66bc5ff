"""Trials of the service under faults. The tests run each briefly, and `benchmarks.faults` at length."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import numpy as np

from oceanahead.ocean.times import stamps
from tests.sites.support import Site, array, contents, days
from tests.support import Server

DAYS_IN_PUSH = 3
QUIET = {"OCEANAHEAD_LOG_LEVEL": "error"}


def nth_push(number):
    return days(*range(DAYS_IN_PUSH * number - 3000, DAYS_IN_PUSH * (number + 1) - 3000))


def kill_during_pushes(database_url, kills):
    """SIGKILL the service while it takes pushes. Returns how many were acknowledged, and how many cut off."""
    server = Server(env={"OCEANAHEAD_DATABASE_URL": database_url} | QUIET)
    chance, acknowledged, cut_off, kept = random.Random(0), 0, 0, 0
    for _ in range(kills):
        with server, httpx.Client(base_url=server.url, timeout=60) as http:
            site = Site(http, "killed")
            # The push that was cut off is sent again, as a client would. It also warms the service up.
            response = site.send(nth_push(acknowledged))
            assert response.json()["added"] == (0 if kept > acknowledged else DAYS_IN_PUSH)
            acknowledged += 1
            pace = site.send(nth_push(acknowledged)).raise_for_status().elapsed.total_seconds()
            acknowledged += 1
            killer = threading.Timer(chance.uniform(0, 2 * pace), server.kill)
            killer.start()
            with suppress(httpx.TransportError):
                while site.push(nth_push(acknowledged)):
                    acknowledged += 1
            killer.join()
        kept = whole_pushes(database_url)
        assert kept in (acknowledged, acknowledged + 1)
        cut_off += kept == acknowledged
    with server, httpx.Client(base_url=server.url, timeout=60) as http:
        stored = Site(http, "killed").get("/currents", last=1000)
    pushed = [nth_push(number) for number in range(kept)]
    assert stored["time"] == stamps(np.concatenate([field.time for field in pushed]))[-1000:]
    np.testing.assert_array_equal(array(stored["u"]), np.concatenate([field.u for field in pushed])[-1000:])
    return acknowledged, cut_off


def whole_pushes(database_url):
    """How many pushes the database holds, after checking that every table agrees on that."""
    tables = contents(database_url)
    days_kept = {row.time for row in tables["observations"]}
    count, series = len(days_kept) // DAYS_IN_PUSH, tables["series"][0]
    assert len(days_kept) == series.observations == DAYS_IN_PUSH * count
    newest = [row for row in tables["forecasts"] if (row.model, row.origin) == ("persistence", max(days_kept))]
    assert len(newest) == 10 * (series.issued_revision == series.revision)
    due, scored = {row[:4] for row in tables["forecasts"] if row.valid_time in days_kept}, tables["scores"]
    assert due <= {row[:4] for row in scored}
    assert sum(row.model == "persistence" and row.step == 1 for row in scored) == count - 1
    assert sum(row.forecasts for row in tables["totals"]) == len(scored)
    return count


def push_through_replicas(database_url, redis_url, count):
    """Push `count` days to one site, each twice, shuffled over two replicas. Returns forecasts that must be equal."""
    env = {"OCEANAHEAD_DATABASE_URL": database_url, "OCEANAHEAD_REDIS_URL": redis_url} | QUIET
    with (
        Server(env=env) as one,
        Server(env=env) as other,
        httpx.Client(base_url=one.url, timeout=120) as a,
        httpx.Client(base_url=other.url, timeout=120) as b,
        ThreadPoolExecutor(8) as threads,
    ):
        replicas, serial = [Site(a, "shared"), Site(b, "shared")], Site(a, "serial")
        jobs = [(replica, day) for replica in replicas for day in range(count)]
        random.Random(0).shuffle(jobs)

        def push(job):
            replica, day = job
            added = replica.push(days(day))["added"]
            replica.http.get(f"{replica.path}/current?steps=10")  # Anything that a replica keeps must not last.
            return added

        assert sum(threads.map(push, jobs)) == count
        forecasts = [replica.get("/current", steps=10) for replica in replicas]
        for day in range(count):
            serial.push(days(day))
        return [*forecasts, serial.get("/current", steps=10)]
