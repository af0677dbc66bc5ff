"""Accuracy of `ebb` beside UTide, on the last 30% of every hourly series: `python -m benchmarks.ebb DATA`."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import utide
from scipy.signal import lfilter
from scipy.stats import gmean

from benchmarks.tables import print_table
from oceanahead.errors import InvalidInput
from oceanahead.forecast.currents.hourly import forecast_hours
from oceanahead.forecast.currents.wind import wind_at
from oceanahead.inference.registry import Registry
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import HOUR
from oceanahead.read.inputs import read_currents, read_wind
from oceanahead.read.options import ReadOptions
from oceanahead.verify.periods import HOLDOUT

EBB = Registry().get("current", "ebb")
WINDOW, FORECASTS, CELLS = 720, 80, 2
TWO_DAYS, LATER = slice(0, 48), slice(48, 240)


class Case(NamedTuple):
    """Vectors are (hour, cell, component)."""

    window: Field
    truth: np.ndarray
    tide: np.ndarray


def vectors(field: Field, east: str = "u", north: str = "v") -> np.ndarray:
    return np.stack([field[east], field[north]], -1).reshape(len(field[east]), -1, 2)


def utide_forecast(time: np.ndarray, currents: np.ndarray, lat: float, hours: int) -> np.ndarray:
    """One cell, (hour, component), with UTide's quickest settings."""
    seen = np.isfinite(currents[:, 0])
    fit = utide.solve(time[seen], *currents[seen].T, lat=lat, method="ols", conf_int="none", trend=False, verbose=False)
    tide = utide.reconstruct(time[-1] + HOUR * np.arange(1, hours + 1), fit, verbose=False, min_SNR=0)
    return np.stack([tide.u, tide.v], -1)


def cases_of(series: Field) -> list[Case]:
    """At random times and cells that have the last hour, and 40% of the window and of the next two days."""
    assert (np.diff(series.time) == HOUR).all()
    currents = np.pad(vectors(series), ((0, LATER.stop), (0, 0), (0, 0)), constant_values=np.nan)
    random, cases, hours = np.random.default_rng(0), [], len(series.time)
    seen = np.isfinite(currents[..., 0])
    grid = series.grid
    lon = grid.lon[None] if grid.is_rectilinear else grid.lon
    lats, lons = (np.broadcast_to(axis, grid.layered_shape).ravel() for axis in (grid.latitudes, lon))
    for origin in random.permutation(np.arange(int((1 - HOLDOUT) * hours), hours - TWO_DAYS.stop)):
        past, ahead = slice(origin - WINDOW, origin), slice(origin, origin + LATER.stop)
        usable = seen[origin - 1] & (seen[past].mean(0) > 0.4) & (seen[ahead][TWO_DAYS].mean(0) > 0.4)
        cells = random.permutation(np.flatnonzero(usable))[:CELLS]
        if not len(cells):
            continue
        time, values = series.time[past], currents[past, cells]
        window = Field.of(time=time, u=values[..., 0], v=values[..., 1], lat=lats[cells].astype(float), lon=lons[cells])
        tide = [utide_forecast(time, currents[past, cell], float(lats[cell]), LATER.stop) for cell in cells]
        cases.append(Case(window, currents[ahead, cells], np.stack(tide, 1)))
        if len(cases) == FORECASTS:
            break
    return cases


def rmse(errors: list[np.ndarray], leads: slice) -> float:
    return float(np.sqrt(np.nanmean(np.concatenate(errors, 1)[leads] ** 2)))


def score(
    cases: list[Case],
    leads: slice = TWO_DAYS,
    frames: slice = slice(None),
    wind_for: Callable[[Field], Field | None] = lambda window: None,
) -> tuple[float, float]:
    """RMSE, and the share of true values within 1.645 standard deviations."""
    errors, spreads = [], []
    for case in cases:
        try:
            forecast = forecast_hours(case.window.frames(frames), EBB, leads.stop, wind_for(case.window))
        except InvalidInput:  # Too few values are left in a shortened window.
            continue
        errors.append(vectors(forecast) - case.truth[: leads.stop])
        spreads.append(vectors(forecast, "u_std", "v_std"))
    standardised = abs(np.concatenate(errors, 1) / np.concatenate(spreads, 1))[leads]
    return rmse(errors, leads), float(np.mean(standardised[np.isfinite(standardised)] < 1.645))


def utide_rmse(cases: list[Case], leads: slice = TWO_DAYS) -> float:
    return rmse([case.tide - case.truth for case in cases], leads)


def by_series(series: dict[str, list[Case]]) -> Iterator[list[str]]:
    for name, cases in series.items():
        held = rmse([vectors(case.window)[-1] - case.truth for case in cases], TWO_DAYS)
        (ours, coverage), theirs = score(cases), utide_rmse(cases)
        yield [name, f"{ours:.3f}", f"{theirs:.3f}", f"{held:.3f}", f"{ours / theirs:.2f}", f"{coverage:.2f}"]


def by_input(series: dict[str, list[Case]]) -> Iterator[list[str]]:
    settings = {
        "30 days of hours": (TWO_DAYS, slice(None)),
        "7 days of hours": (TWO_DAYS, slice(-168, None)),
        "2 days of hours": (TWO_DAYS, slice(-48, None)),
        "30 days, every 3 hours": (TWO_DAYS, slice(2, None, 3)),
        "30 days, every 6 hours": (TWO_DAYS, slice(5, None, 6)),
        "30 days of hours; days 3 to 10": (LATER, slice(None)),
        "2 days of hours; days 3 to 10": (LATER, slice(-48, None)),
    }
    for name, (leads, frames) in settings.items():
        errors, coverages = zip(*(score(cases, leads, frames) for cases in series.values()), strict=True)
        ratios = np.divide(errors, [utide_rmse(cases, leads) for cases in series.values()])
        yield [
            name,
            f"{gmean(ratios):.3f}",
            f"{ratios.max():.2f}",
            f"{np.mean(coverages):.2f}",
            f"{min(coverages):.2f}",
        ]


def with_wind(name: str, cases: list[Case], wind: Field) -> list[str]:
    random = np.random.default_rng(0)

    def blowing(window: Field, error: float = 0, hours_ahead: int = 48, hours_early: int = 0) -> Field:
        """`error` is the RMS, in m/s in each component, of red noise that is added ahead."""
        time = window.time[-1] + HOUR * np.arange(1 - WINDOW, hours_ahead + 1)
        first_cell = window.grid.select({"point": np.array([0])})
        values = wind_at(wind, window.grid, time - hours_early * HOUR).reshape(len(time), -1)
        kept = np.exp(-1 / 12)
        noise = lfilter([np.sqrt(1 - kept**2)], [1, -kept], random.normal(size=(hours_ahead, 2)) @ [1, 1j])
        values[WINDOW:] += error * noise[:, None]
        grid = window.grid if values.shape[1] > 1 else first_cell
        return Field(variables={"u10": values.real, "v10": values.imag}, grid=grid, time=time)

    cases = [case for case in cases if case.window.time[-1] + 48 * HOUR <= wind.time[-1]]
    none, _ = score(cases)
    variants = ({}, {"error": 2}, {"hours_ahead": 12}, {"hours_early": 60 * 24})
    scores = [score(cases, wind_for=lambda window, variant=variant: blowing(window, **variant)) for variant in variants]
    return [name, f"{none:.3f}", *(f"{ours / none:.3f} ({coverage:.2f})" for ours, coverage in scores)]


def main(data: Path) -> None:
    series = {path.stem: cases_of(read_currents(path, ReadOptions())) for path in sorted(data.glob("hourly/*.nc"))}
    print_table(["Next 48 hours", "`ebb`", "UTide", "Last hour held", "Over UTide", "Coverage"], by_series(series))
    print_table(["Input", "Over UTide", "Worst series", "Coverage", "Lowest coverage"], by_input(series))
    print_table(
        ["Series", "No wind (m/s)", "True wind", "2 m/s of error ahead", "Ends after 12 hours", "Of 60 days before"],
        (with_wind(path.stem, series[path.stem], read_wind(path)) for path in sorted(data.glob("wind/*.nc"))),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
