"""Each test that takes `site`, `sites_http` or `empty_database` runs on SQLite and on PostgreSQL."""

import secrets

import pytest

from oceanahead.settings import sqlite_url
from tests.postgres import PostgresServer
from tests.sites.support import Site, service


@pytest.fixture(scope="session")
def postgres():
    with PostgresServer() as running:
        yield running


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_database(request, tmp_path_factory):
    if request.param == "postgresql":
        return request.getfixturevalue("postgres").new_database
    return lambda: sqlite_url(tmp_path_factory.mktemp("sites") / "a folder 100%" / "sites.db")


@pytest.fixture
def empty_database(new_database):
    return new_database()


@pytest.fixture(scope="session")
def database_url(new_database):
    return new_database()


@pytest.fixture(scope="session")
def sites_http(database_url, clean_environment):
    with service(database_url) as http:
        yield http


@pytest.fixture
def new_site(sites_http):
    return lambda: Site(sites_http, f"site-{secrets.token_hex(4)}")


@pytest.fixture
def site(new_site):
    return new_site()
