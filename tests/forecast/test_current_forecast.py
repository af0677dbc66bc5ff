import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oceanahead.demo.ocean import simulated_currents
from oceanahead.forecast.currents import daily
from oceanahead.forecast.currents.daily import forecast_currents
from oceanahead.forecast.currents.tiles import tiles
from oceanahead.inference.registry import Registry
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY
from tests.support import changed

MODELS = Registry()
DAYS = np.datetime64("2024-03-01", "s") + DAY * np.arange(12)


@given(st.tuples(*[st.integers(1, 30)] * 3), st.integers(1, 500), st.integers(0, 4), st.booleans())
def test_tiles_cover_each_cell_once(shape, most_cells, halo, wraps):
    covered = np.zeros(shape, int)
    columns = np.arange(shape[2])
    for layers, y, x in tiles(shape, most_cells, halo, wraps):
        covered[layers, y.own, x.own] += 1
        assert covered[layers, y.own, x.own].size <= most_cells
        assert columns[x.read][x.inner].tolist() == columns[x.own].tolist()
    assert (covered == 1).all()


@pytest.mark.parametrize("name", ["gyre", "w-p-att"])
def test_tiles_leave_no_seams(monkeypatch, name):
    field, model = simulated_currents(DAYS, 60, 70, np.array([0.0, 300])), MODELS.get("current", name)
    whole = forecast_currents(field, model, 3)
    monkeypatch.setattr(daily, "_CELLS_WITH_HALO", 900)
    monkeypatch.setattr(daily, "_CELLS_WITHOUT_HALO", 900)
    for key, values in forecast_currents(field, model, 3).variables.items():
        np.testing.assert_allclose(values, whole.variables[key], atol=1e-5)


@pytest.mark.parametrize("span", [360, 90], ids=["global", "regional"])
def test_where_the_longitudes_are_cut_changes_nothing(span):
    field = changed(simulated_currents(DAYS, 6, 90), lon=(np.arange(90) - 45) * span / 90)
    order = np.argsort(field.grid.lon % 360)
    recut = changed(field, u=field.u[..., order], v=field.v[..., order], lon=field.grid.lon[order] % 360)
    model = MODELS.get("current")
    np.testing.assert_allclose(
        forecast_currents(recut, model).u, forecast_currents(field, model).u[..., order], atol=1e-5
    )


def test_later_steps_come_from_feeding_forecasts_back():
    field, model = changed(simulated_currents(DAYS, 4, 9), time=None), MODELS.get("current", "p-att")
    first = forecast_currents(field, model)
    longer = changed(field, u=np.concatenate([field.u, first.u]), v=np.concatenate([field.v, first.v]))
    np.testing.assert_array_equal(forecast_currents(field, model, 2).u[1], forecast_currents(longer, model).u[0])


def test_a_missing_day_is_filled_from_the_day_before_and_noted():
    field, model = simulated_currents(DAYS, 4, 9), MODELS.get("current", "p-att")
    gappy = forecast_currents(field.frames(np.delete(np.arange(12), 10)), model)
    filled = changed(field.frames(np.array([*range(10), 9, 11])), time=DAYS)
    np.testing.assert_array_equal(gappy.u, forecast_currents(filled, model).u)
    assert "1 day(s) of the window are missing." in gappy.notes


def test_damped_persistence_fades_to_the_mean_at_one_correlation_for_the_whole_field(monkeypatch):
    monkeypatch.setattr(daily, "_CELLS_WITHOUT_HALO", 1)
    # Departures of -1.5, -0.5, 0.5 and 1.5 give products of 1.25 and squares of 2.75; of 1, -1, 1 and -1, -3 and 3.
    u = np.array([[0, 0, 2], [1, 1, 0], [2, 2, 2], [3, 3, 0]], np.float32) / 10
    correlation = (2 * 1.25 - 3) / (2 * 2.75 + 3)
    kept = (correlation + (1 + 3 * correlation) / 4) ** np.array([[1], [2]])
    made = forecast_currents(Field.of(u=u, v=0 * u), MODELS.get("current", "damped-persistence"), 2)
    np.testing.assert_allclose(made.u, [0.15, 0.15, 0.1] + kept * [0.15, 0.15, -0.1], atol=1e-6)
