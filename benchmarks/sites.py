"""A site's scoreboard against `oceanahead evaluate`, and its cost as it ages: python -m benchmarks.sites DATA"""

import statistics
import sys
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import sqlalchemy as sa

from benchmarks.tables import print_table
from oceanahead.demo.ocean import simulated_currents
from oceanahead.inference.registry import Registry
from oceanahead.ocean.times import DAY
from oceanahead.physics.daily import daily_means
from oceanahead.read.inputs import read_currents
from oceanahead.read.options import ReadOptions
from oceanahead.settings import sqlite_url
from oceanahead.storage import tables
from oceanahead.verify.rolling import backtest, is_hourly
from tests.postgres import PostgresServer
from tests.sites.support import START, Site, engine_for
from tests.support import Server

YEAR, HISTORY, BLOCK, ROUNDS = 365, 10, 73, 30
TIME_COLUMNS = {"time", "origin", "valid_time", "valid_from", "valid_until", "observed"}


def serve(stack: ExitStack, database_url: str) -> Site:
    env = {"OCEANAHEAD_DATABASE_URL": database_url, "OCEANAHEAD_LOG_LEVEL": "warning"}
    server = stack.enter_context(Server(env=env))
    return Site(stack.enter_context(httpx.Client(base_url=server.url, timeout=600)), "measured")


def replay(file: Path, folder: Path) -> None:
    field = daily_means(read_currents(file, ReadOptions())).frames(slice(YEAR))
    with ExitStack() as stack:
        site = serve(stack, sqlite_url(folder / "replay.db"))
        site.push(field.frames(slice(HISTORY)))
        began = time.perf_counter()
        for row in range(HISTORY, len(field.u)):
            site.push(field.frames(slice(row, row + 1)))
        seconds, scores = (time.perf_counter() - began) / (YEAR - HISTORY), site.scores()
    stored = (folder / "replay.db").stat().st_size / (YEAR - HISTORY)
    print(f"{file.stem}, {field.u[0].size:,} cells: {1000 * seconds:.0f} ms and {stored / 1000:.0f} kB for each day.\n")

    def rows():
        for model in Registry().bundled:
            if model.manifest.task != "current" or is_hourly([model]):
                continue
            evaluated = backtest(field, model, steps=10, first=HISTORY, most=YEAR).scores
            for step in (1, 5, 10):
                ours, theirs = scores[model.id.name, step], evaluated[step]
                assert ours["forecasts"] == theirs.forecasts
                yield (
                    model.id.name,
                    step,
                    ours["forecasts"],
                    *(f"{ours[name]:.6f} / {getattr(theirs, name):.6f}" for name in ("rmse", "persistence_rmse")),
                    f"{ours['coverage']:.4f} / {theirs.coverage:.4f}" if ours["coverage"] else "",
                )

    print_table(["Model", "Step", "Forecasts", "RMSE, site / evaluate", "Persistence", "Coverage"], rows())


def day(number: int):
    """Few cells, so that the models' cost does not hide the database's."""
    return simulated_currents(START + DAY * np.array([number]), 8, 8)


def age(site: Site, database_url: str, stored_days: int) -> None:
    """Replay a block of days, then copy all that it stored, forecasts and scores too, back in time."""
    for number in range(-BLOCK, 0):
        site.push(day(number))
    with engine_for(database_url).begin() as connection:
        for table in (tables.observations, tables.issues, tables.forecasts, tables.scores):
            block = connection.execute(table.select()).mappings().all()
            for copy in range(1, stored_days // BLOCK):
                back = copy * BLOCK * 86400
                shifted = [{k: v - back if k in TIME_COLUMNS else v for k, v in row.items()} for row in block]
                connection.execute(table.insert(), shifted)
        connection.execute(sa.update(tables.series).values(observations=stored_days))


def costs(name: str, new_database):
    with ExitStack() as stack:
        sites = []
        for stored_days in (YEAR, 10 * YEAR):
            sites.append(serve(stack, url := new_database()))
            age(sites[-1], url, stored_days)
        requests = {
            "Push a day": lambda site, number: site.push(day(number)),
            "New forecast": lambda site, _: site.get("/current", steps=10),
            "Skill": lambda site, _: site.get("/skill"),
            "Skill, 30 days": lambda site, _: site.get("/skill", days=30),
            "Describe": lambda site, _: site.get(),
        }
        seconds = {request: ([], []) for request in requests}
        for number in range(ROUNDS):
            for request, send in requests.items():
                for site, taken in zip(sites, seconds[request], strict=True):
                    began = time.perf_counter()
                    send(site, number)
                    taken.append(time.perf_counter() - began)
    for request, taken in seconds.items():
        young, old = (1000 * statistics.median(values) for values in taken)
        yield name, request, f"{young:.1f}", f"{old:.1f}", f"{old / young:.2f}"


if __name__ == "__main__":
    with TemporaryDirectory() as folder, PostgresServer(fsync=True) as postgres:
        files = (sqlite_url(Path(folder, f"{number}.db")) for number in count())
        rows = [*costs("SQLite", files.__next__), *costs("PostgreSQL", postgres.new_database)]
        print_table(["Database", "Request", "ms at 365 days", "ms at 3,650 days", "Ratio"], rows)
        if sys.argv[1:]:
            replay(Path(sys.argv[1], "currents", "agulhas.nc"), Path(folder))
