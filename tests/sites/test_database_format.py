import multiprocessing
import shutil
from pathlib import Path

import numpy as np
import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext

from oceanahead.settings import Settings, sqlite_url
from oceanahead.storage.database import Database
from oceanahead.storage.tables import metadata
from tests.sites.support import Site, array, casts, contents, days, engine_for, hours, refusal_of, service

# Made by the release that had this format, from simulated pushes, and never made again.
# `simulated`: days 0-9, day 10, casts 0-30, cast 40. `hourly`: every third hour up to 33.
FIRST_FORMAT = Path(__file__).parent / "format-0001.db"
# `simulated`: days 0-2 and a provider's 3-4, and two casts of one time. `tiled`: day 0 on 130 × 130 cells.
# `hourly`: hours 0-49.
SECOND_FORMAT = Path(__file__).parent / "format-0002.db"


def migrate(url, together=None):
    if together:
        together.wait(60)
    with Database(url).reading():
        pass


def test_the_migrations_build_the_tables_that_the_code_expects(empty_database):
    migrate(empty_database)
    with engine_for(empty_database).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_replicas_that_start_together_migrate_once(empty_database):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    together = context.Barrier(4)
    replicas = [context.Process(target=migrate, args=(empty_database, together)) for _ in range(4)]
    for replica in replicas:
        replica.start()
    for replica in replicas:
        replica.join()
    assert [replica.exitcode for replica in replicas] == [0] * 4


def test_a_database_from_a_newer_release_is_refused_untouched(empty_database):
    file = Settings(database_url=empty_database).database_file

    def state():
        return file.read_bytes() if file else contents(empty_database)

    with service(empty_database) as running:
        Site(running, "a").push(days(0))
        with engine_for(empty_database).begin() as connection:
            connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
        before = state()
        with service(empty_database) as starting:
            for http in (running, starting):
                for response in (Site(http, "a").send(days(1)), http.delete("/sites/a"), http.get("/sites")):
                    assert refusal_of(response) == (503, "database_format")
                assert http.get("/ready").json()["database"] == "newer"
    assert state() == before


def test_a_database_of_the_first_format_opens_whole(tmp_path):
    with service(sqlite_url(shutil.copy(FIRST_FORMAT, tmp_path))) as http:
        site, hourly = Site(http, "simulated"), Site(http, "hourly")
        kept, kept_casts = site.get("/currents", last=99), site.get("/casts")["casts"]
        assert (kept["time"][0], len(kept["time"]), kept["lat"][0]) == ("2024-03-01T00:00:00Z", 11, 35.625)
        assert [cast["time"][:10] for cast in kept_casts][-2:] == ["2024-03-31", "2024-04-10"]
        change = [np.diff(array(kept[name])[-2:], axis=0) for name in "uv"]
        currents, profiles = (
            {(row["model"], row["step"]): row for row in site.get("/skill")["scores"] if row["task"] == task}
            for task in ("current", "ssp")
        )
        assert currents["w-p-att", 1]["persistence_rmse"] == pytest.approx(np.nanmean(np.square(change)) ** 0.5)
        assert profiles["strata", 1]["coverage"] is not None

        # Forecasts issued then are scored now, and frames kept then complete a day.
        site.push(days(11))
        assert site.scores()["w-p-att", 2]["forecasts"] == 1
        site.push(casts(50))
        assert site.scores()["strata", 1]["forecasts"] == 2
        assert [hourly.push(hours(hour))["added"] for hour in range(36, 48, 3)] == [0, 0, 0, 1]


def test_every_row_of_the_first_format_survives_the_migration(empty_database, tmp_path):
    released, old_tables = engine_for(sqlite_url(shutil.copy(FIRST_FORMAT, tmp_path))), sa.MetaData()
    old_tables.reflect(released, only=lambda name, _: name != "alembic_version")
    if file := Settings(database_url=empty_database).database_file:
        file.parent.mkdir()
    with released.connect() as source, engine_for(empty_database).begin() as target:
        config = Config(attributes={"connection": target})
        config.set_main_option("script_location", "oceanahead.storage:migrations")
        command.upgrade(config, "0001")
        rows = {table: source.execute(table.select()).mappings().all() for table in old_tables.sorted_tables}
        for table, stored in rows.items():
            target.execute(table.insert(), stored)
    with service(empty_database) as http, engine_for(empty_database).connect() as migrated:
        assert Site(http, "simulated").get("/current")["time"] == ["2024-03-12T00:00:00Z"]
        for table, stored in rows.items():
            assert sorted(migrated.execute(table.select())) == sorted(tuple(row.values()) for row in stored)


def test_a_database_of_the_second_format_opens_whole(tmp_path):
    with service(sqlite_url(shutil.copy(SECOND_FORMAT, tmp_path))) as http:
        site, tiled, hourly = (Site(http, name) for name in ("simulated", "tiled", "hourly"))
        np.testing.assert_allclose(array(site.get("/current", steps=2)["u"]), days(3, 4).u, atol=1e-6)
        assert [cast["lat"] for cast in site.get("/casts")["casts"]] == [36, 37]
        kept = array(tiled.get("/currents")["u"])
        assert (np.argwhere(np.isfinite(kept)).tolist(), kept[0, 50, 100]) == ([[0, 50, 100]], 0.25)
        site.push(days(3))
        assert site.scores()["provider", 1]["rmse"] < 1e-3
        hourly.push(hours(50))
        assert hourly.scores()["ebb", 1]["forecasts"] == 1
