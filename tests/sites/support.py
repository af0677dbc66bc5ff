"""Simulated observations, and a site seen over HTTP."""

from contextlib import contextmanager

import numpy as np
import sqlalchemy as sa
from fastapi.testclient import TestClient

from oceanahead.api.app import create_app
from oceanahead.demo.ocean import simulated_currents, simulated_profiles
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, HOUR
from oceanahead.settings import Settings
from oceanahead.storage.tables import metadata
from oceanahead.write import safetensors
from oceanahead.write.arrays import name_currents
from oceanahead.write.formats import SAFETENSORS
from oceanahead.write.profiles.arrays import name_profiles

START = np.datetime64("2024-03-01", "s")
DEPTHS = np.array([0, 20, 50, 100, 200, 500, 1000.0])


def days(*numbers, depth=None):
    return simulated_currents(START + DAY * np.array(numbers), 4, 6, depth, spacing=0.25)


def hours(*numbers):
    return simulated_currents(START + HOUR * np.array(numbers), 4, 6, spacing=0.25)


def casts(*day_numbers, depth=DEPTHS):
    return simulated_profiles(START + DAY * np.array(day_numbers), depth)


def body_of(observed):
    named = name_currents(observed) if isinstance(observed, Field) else name_profiles(observed)
    return {"content": safetensors.encode(named), "headers": {"Content-Type": SAFETENSORS}}


@contextmanager
def service(database_url, **settings):
    with TestClient(create_app(Settings(database_url=database_url, **settings)), base_url="http://127.0.0.1") as http:
        yield http


def engine_for(url):
    return sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"), poolclass=sa.NullPool)


def contents(url):
    """Every row of every table."""
    with engine_for(url).connect() as connection:
        return {name: sorted(connection.execute(table.select())) for name, table in metadata.tables.items()}


class Site:
    def __init__(self, http, name):
        self.http, self.name, self.path = http, name, f"/sites/{name}"

    def send(self, observed, **params):
        route = "/currents" if isinstance(observed, Field) else "/casts"
        return self.http.post(self.path + route, params=params, **body_of(observed))

    def push(self, observed, **params):
        return answer_of(self.send(observed, **params))

    def get(self, route="", **params):
        return answer_of(self.http.get(self.path + route, params=params))

    def refusal(self, route, **params):
        return refusal_of(self.http.get(self.path + route, params=params))

    def scores(self, **params):
        return {(row["model"], row["step"]): row for row in self.get("/skill", **params)["scores"]}


def answer_of(response):
    assert response.status_code == 200, response.text
    return response.json()


def refusal_of(response):
    return response.status_code, response.json().get("code")


def array(values):
    return np.array(values, np.float32)
