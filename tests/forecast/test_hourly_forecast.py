import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.forecast.currents import hourly
from oceanahead.forecast.currents.hourly import forecast_hours
from oceanahead.inference.registry import Registry
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, HOUR, SECOND
from oceanahead.operations.current import CurrentOptions, forecast_field
from oceanahead.physics.tides import CONSTITUENTS, EPOCH
from tests.support import changed

EBB = Registry().get("current", step="1h")
START = np.datetime64("2024-03-01", "s")
MINUTE = 60 * SECOND
GAP = complex(np.nan, np.nan)


def times(days, step=HOUR):
    return START + step * np.arange(days * DAY // step)


def m2(time):
    return 0.6j * np.sin(2 * np.pi * ((time - START) / HOUR) / 12.4206) + 0.03


def springs_and_neaps(time):
    """The semidiurnal equilibrium tide, a day late, in an ellipse."""
    hours = (time - EPOCH) / HOUR - 24
    lines = [c for c in CONSTITUENTS.values() if c.doodson[0] == 2]
    tide = sum(0.5 * c.amplitude * np.exp(2j * np.pi * (c.phase + c.frequency * hours)) for c in lines)
    return (tide.real + 0.3j * tide.imag) * np.exp(0.5j)


def wandering(shape, size=0.1, hours=20, seed=0):
    """Red noise on (hour, ...), with a standard deviation of `size` in each component."""
    kept, random = np.exp(-1 / hours), np.random.default_rng(seed)
    kicks = random.normal(size=shape) + 1j * random.normal(size=shape)
    return size * lfilter([np.sqrt(1 - kept**2)], [1, -kept], kicks, axis=0)


def field_of(time, vectors, **more):
    vectors = vectors[:, None] if vectors.ndim == 1 else vectors
    return Field.of(time=time, u=vectors.real.astype("f4"), v=vectors.imag.astype("f4"), **more)


def error(forecast, truth):
    truth = truth[:, None] if truth.ndim == 1 else truth
    return np.sqrt(np.mean(abs(forecast.u + 1j * forecast.v - truth) ** 2))


@pytest.mark.parametrize(
    ("days", "step", "most"),
    [
        (45, HOUR, 0.02),
        (20, HOUR, 0.02),
        (7, HOUR, 0.05),
        (2, HOUR, 0.1),
        (20, 10 * MINUTE, 0.02),
        (20, 25 * MINUTE, 0.025),
        (20, 90 * MINUTE, 0.04),
        (20, 3 * HOUR, 0.03),
        (20, 6 * HOUR, 0.1),
        (2, 6 * HOUR, 0.25),
    ],
)
@pytest.mark.parametrize("tide", [m2, springs_and_neaps])
def test_the_tide_carries_on(tide, days, step, most):
    time = times(days, step)
    forecast = forecast_hours(field_of(time, tide(time)), EBB, 48)
    assert error(forecast, tide(forecast.time)) < most


def test_a_few_days_foretell_springs_and_neaps():
    time = times(4)
    forecast = forecast_hours(field_of(time, springs_and_neaps(time)), EBB, 240)
    assert error(forecast, springs_and_neaps(forecast.time)) < 0.08


@pytest.mark.parametrize(
    ("last", "step", "first"), [("10:30", HOUR, "11:30"), ("10:50", 10 * MINUTE, "11:00"), ("06:00", 6 * HOUR, "07:00")]
)
def test_the_answer_is_the_hours_after_the_last_frame(last, step, first):
    time = np.datetime64(f"2024-03-09T{last}", "s") - step * np.arange(5 * DAY // step)[::-1]
    forecast = forecast_hours(field_of(time, m2(time)), EBB, 5)
    assert np.array_equal(forecast.time, np.datetime64(f"2024-03-09T{first}") + HOUR * np.arange(5))
    assert forecast.is_snapshots
    assert error(forecast.last_observed, m2(forecast.time[:1] - HOUR)) < 0.02


def test_a_last_hour_that_is_half_filled_does_not_lag():
    time = times(10, MINUTE)[:-59]
    last = forecast_hours(field_of(time, m2(time)), EBB, 1).last_observed
    assert last.time == time[-1]
    assert error(last, m2(time[-1:])) < 0.02


@pytest.mark.parametrize(("days", "lost"), [(30, 0), (30, 0.4), (5, 0)])
def test_the_spread_holds_nine_errors_in_ten(days, lost):
    time = times(days + 2)
    sea = springs_and_neaps(time)[:, None] + wandering((len(time), 150))
    gaps = np.random.default_rng(1).random((days * 6, 150)).repeat(4, axis=0) < lost
    forecast = forecast_hours(field_of(time[:-48], np.where(gaps, GAP, sea[:-48])), EBB, 48)
    inside = [abs(forecast.u - sea[-48:].real) / forecast.u_std, abs(forecast.v - sea[-48:].imag) / forecast.v_std]
    assert 0.85 < np.mean(np.array(inside) < 1.645) < 0.95
    assert forecast.u_std[0].mean() < 0.7 * forecast.u_std[-1].mean()
    # The tide alone is off by 0.14.
    assert error(forecast.frames(slice(6)), sea[-48:-42]) < 0.11


def test_inertial_motion_keeps_turning():
    time = times(12)
    sea = 0.2 * np.exp(2j * np.pi * np.arange(len(time)) / 15.6)
    forecast = forecast_hours(field_of(time[:-24], sea[:-24], lat=np.array([-50.0]), lon=np.array([0.0])), EBB, 24)
    assert error(forecast, sea[-24:]) < 0.08


def test_each_cell_gets_its_own_forecast_in_any_block(monkeypatch):
    monkeypatch.setattr(hourly, "_CELLS_IN_BLOCK", 4)
    time, axes = times(3), {"depth": np.array([9.0, 1]), "lat": np.array([60.0, 20, 40]), "lon": np.arange(5.0)}
    sea = wandering((len(time), 2, 3, 5))
    sea[:, 1, 0, :4] = GAP
    whole = forecast_hours(field_of(time, sea, **axes), EBB, 24)
    alone = forecast_hours(field_of(time, sea[:, 1, 1, 4], lat=np.array([20.0]), lon=np.array([4.0])), EBB, 24)
    for name, values in whole.variables.items():
        np.testing.assert_allclose(values[:, 1, 1, 4], alone[name][:, 0], atol=1e-5)
        assert np.array_equal(np.isnan(values), np.isnan(sea[:24]))
    assert whole.notes == ()


@settings(max_examples=25, deadline=None, derandomize=True, phases=[Phase.generate])
@given(st.integers(0, 999), st.floats(0, 0.8), st.sampled_from([0, 1e-4, 0.1, 1]), st.floats(0, 6.28))
def test_turning_the_input_turns_the_forecast(seed, lost, size, angle):
    time = times(9)
    sea = size * (m2(time) + wandering(len(time), seed=seed)) + 0.1
    sea[np.random.default_rng(seed).random(len(time)) < lost] = GAP
    plain, turned = (forecast_hours(field_of(time, sea * np.exp(1j * a)), EBB, 240) for a in (0, angle))
    assert error(turned, (plain.u + 1j * plain.v) * np.exp(1j * angle)) < 2e-3 * size + 1e-5
    assert (plain.u_std >= 0).all()


def test_a_cell_with_a_gap_at_the_end_is_still_water_and_a_dead_one_is_not():
    time = times(10)
    sea = np.tile(m2(time)[:, None], 3)
    sea[-5:, 0] = sea[-60:, 1] = sea[:-10, 2] = GAP
    forecast = forecast_hours(field_of(time, sea), EBB, 24)
    assert error(forecast.select({"point": np.array([0])}), m2(forecast.time)) < 0.03
    assert np.isnan(forecast.u).all(axis=0).tolist() == np.isnan(forecast.last_observed.u[0]).tolist() == [0, 1, 1]
    assert forecast.notes[0].startswith("2 cell(s) get no forecast")


def test_a_mudflat_is_not_forecast_as_open_water():
    time = times(10)
    sea = np.tile(m2(time)[:, None, None], (2, 2))
    sea[m2(time).imag < -0.5, 0, 0] = GAP
    sea[np.random.default_rng(0).random(len(time)) < 0.4, 1, 1] = GAP
    forecast = forecast_hours(field_of(time, sea), EBB, 24)
    assert np.isnan(forecast.u).any(axis=0).tolist() == [[1, 0], [0, 0]]
    assert "dry at low water" in forecast.notes[0]


@pytest.mark.parametrize(
    ("time", "code", "words"),
    [
        (times(20, DAY), "not_hourly", "these are daily"),
        (times(20, 12 * HOUR), "not_hourly", "12 hours apart"),
        (times(2)[:-4], "too_few_days", "spans 44 hours"),
        (np.append(times(1), times(1) + 60 * DAY), "no_data", "over 36 hours"),
    ],
)
def test_refusals_name_the_cause(time, code, words):
    with pytest.raises(InvalidInput, match=words) as refusal:
        forecast_hours(field_of(time, m2(time)), EBB, 24)
    assert refusal.value.code == code


def test_too_many_cells_are_refused_before_any_work(monkeypatch):
    monkeypatch.setattr(hourly, "MOST_CELLS", 5)
    with pytest.raises(TooLarge, match="this has 6"):
        forecast_hours(field_of(times(2), wandering((48, 6))), EBB, 24)


class TestWind:
    time = times(32)
    places = 30

    def forecast(self, sea, wind=None, hours_of_wind=None):
        lat, lon = np.linspace(10, 70, self.places), np.linspace(0, 170, self.places)
        field = field_of(self.time[:-48], sea[:-48], lat=lat, lon=lon)
        if wind is not None:
            blowing = {"u10": wind.real.astype("f4"), "v10": wind.imag.astype("f4")}
            wind = Field.of(time=self.time, lat=lat, lon=lon, **blowing).frames(slice(hours_of_wind))
        return forecast_hours(field, EBB, 48, wind)

    @pytest.fixture
    def weather(self):
        """Wind, and a tidal sea that it drives at 2% of its speed, 45° to its right."""
        shape = (len(self.time), self.places)
        wind = wandering(shape, 6, seed=1) + 3
        return wind, m2(self.time)[:, None] + wandering(shape, 0.04) + 0.02 * np.exp(-0.25j * np.pi) * wind

    def test_it_brings_what_the_window_cannot_know(self, weather):
        wind, sea = weather
        assert error(self.forecast(sea, wind), sea[-48:]) < 0.5 * error(self.forecast(sea), sea[-48:])

    def test_irrelevant_wind_costs_under_one_per_cent(self, weather):
        wind, sea = weather
        elsewhere = np.roll(wind, 1, axis=1)
        assert error(self.forecast(sea, elsewhere), sea[-48:]) < 1.01 * error(self.forecast(sea), sea[-48:])

    def test_wind_that_ends_early_fades_and_the_spread_grows(self, weather):
        wind, sea = weather
        whole, short = self.forecast(sea, wind), self.forecast(sea, wind, -36)
        np.testing.assert_allclose(short.u[:12], whole.u[:12], atol=1e-5)
        assert short.u_std[-1].mean() > 1.5 * whole.u_std[-1].mean()
        assert "its effect fades out" in short.notes[-1]
        (note,) = whole.notes
        assert note.startswith("Used the wind")
        assert error(short, sea[-48:]) < error(self.forecast(sea), sea[-48:])
        assert 0.8 < np.mean(abs(short.u - sea[-48:].real) < 1.645 * short.u_std) < 0.96

    def test_the_note_says_how_far_the_wind_moves_the_forecast(self, weather):
        wind, sea = weather
        for blowing in (wind, np.roll(wind, 1, axis=1)):
            used, without = self.forecast(sea, blowing), self.forecast(sea)
            moved = np.hypot(used.u - without.u, used.v - without.v).max()
            assert float(used.notes[0].split()[-2]) == pytest.approx(moved, rel=0.5)

    def test_a_dead_calm_changes_nothing(self, weather):
        wind, sea = weather
        np.testing.assert_allclose(self.forecast(sea, 0 * wind).u, self.forecast(sea).u, atol=1e-6)
        assert self.forecast(sea, 0 * wind).notes[0].startswith("Left the wind out")

    def test_a_long_hole_in_the_wind_ahead_is_noted(self, weather):
        wind, sea = weather
        wind[-40:-2] = GAP
        assert "The wind stops at 2024-03-31 07:00" in self.forecast(sea, wind).notes[-1]


def from_means(sea, time, hours, **options):
    """The answer to means over so many hours, which are stamped at their middles."""
    means = field_of(time[::hours] + 30 * (hours - 1) * MINUTE, sea.reshape(-1, hours).mean(axis=1))
    return forecast_field(changed(means, frame_span=hours * HOUR), CurrentOptions(**options), Registry().get)


@pytest.mark.parametrize("hours", [3, 6])
@pytest.mark.parametrize("options", [{"steps": 1}, {"steps": 3}, {"steps": 3, "now": "2024-03-19T00:00"}])
def test_the_tide_that_means_over_many_hours_weaken_is_forecast_whole(hours, options):
    time = times(20)
    forecast = from_means(m2(time) + wandering(len(time), 0.005), time, hours, **options)
    tide = m2(forecast.time).imag
    assert forecast.v[:, 0] @ tide / (tide @ tide) == pytest.approx(1, abs=0.05 if hours == 3 else 0.15)
    np.testing.assert_allclose(forecast.u, 0.03, atol=0.02)
    assert np.mean(abs(forecast.v[:, 0] - tide) < 1.645 * forecast.v_std[:, 0]) > 0.85
    assert f"means over {hours} h" in forecast.notes[-1]


def test_running_means_that_hold_no_tide_are_noted_and_left_as_they_are():
    time = times(9)
    field = field_of(time, wandering(len(time)))
    forecast = forecast_field(changed(field, frame_span=12 * HOUR), CurrentOptions(), Registry().get)
    np.testing.assert_array_equal(forecast.u, forecast_hours(field, EBB, 24).u)
    assert "the real tide is stronger" in forecast.notes[-1]
