"""The service under SIGKILL, concurrent replicas and a database outage: python -m benchmarks.faults [KILLS]"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.tables import print_table
from oceanahead.settings import sqlite_url
from tests.postgres import PostgresServer
from tests.sites.faults import QUIET, kill_during_pushes, push_through_replicas
from tests.sites.support import Site, body_of, days
from tests.support import RedisServer, Server

REPLICATED_DAYS = 100


def outage(postgres: PostgresServer) -> str:
    env = {"OCEANAHEAD_DATABASE_URL": postgres.new_database()} | QUIET
    with Server(env=env) as server, httpx.Client(base_url=server.url, timeout=60) as http:
        site = Site(http, "a")
        site.push(days(0))
        postgres.stop()
        predicted, refused = http.post("/predict/current", **body_of(days(*range(10)))), site.send(days(1))
        assert (predicted.status_code, refused.status_code) == (200, 503)
        postgres.start()
        began = time.perf_counter()
        assert site.push(days(0, 1))["added"] == 1
        return (
            f"/predict 200; /sites 503 in {1000 * refused.elapsed.total_seconds():.0f} ms; "
            f"the first push after its return 200, in {1000 * (time.perf_counter() - began):.0f} ms"
        )


def trials(kills: int):
    with TemporaryDirectory() as folder, PostgresServer(fsync=True) as postgres, RedisServer() as redis:
        yield "PostgreSQL stopped and started", outage(postgres)
        one, other, serial = push_through_replicas(postgres.new_database(), redis.url, REPLICATED_DAYS)
        assert one == other == serial
        yield f"{2 * REPLICATED_DAYS} shuffled pushes, 8 at once, over 2 replicas", "The serial run's forecast, exactly"
        for name, url in (("SQLite", sqlite_url(Path(folder, "sites.db"))), ("PostgreSQL", postgres.new_database())):
            acknowledged, unstored = kill_during_pushes(url, kills)
            yield (
                f"{kills} SIGKILLs during pushes, {name}",
                f"All {acknowledged} acknowledged pushes whole; of those cut off, {unstored} absent, "
                f"{kills - unstored} whole",
            )


if __name__ == "__main__":
    print_table(["Trial", "Outcome"], trials(int(sys.argv[1]) if sys.argv[1:] else 50))
