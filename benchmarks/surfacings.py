"""The next day's dives, forecast from the dives before: `python -m benchmarks.surfacings DATA [--simulated]`.

DATA holds `surfacings/*.csv`, which are only ever scored. `--simulated` makes dives up from the first 70% of
`hourly/*.nc` and `currents/*.nc`, with noise and some wild ones: the model's priors were chosen on those.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import xarray as xr
from scipy.ndimage import map_coordinates

from benchmarks.tables import print_table
from oceanahead.forecast.dives.surfacings import forecast_at_glider
from oceanahead.ocean.times import DAY, HOUR
from oceanahead.ocean.track import Track
from oceanahead.ocean.types import SIGMAS_FOR_90
from oceanahead.read.gliders import read_surfacings

FIRST_FORECAST = 4
MISSIONS, FORECASTS = 7, 7
GRIDDED = ("agulhas", "kuroshio", "west-med")
RANDOM = np.random.default_rng(0)


def score(track: Track, origins: range | np.ndarray) -> tuple[float, float, float]:
    """RMSE of the forecast and of repeating the last dive, and the share of values inside the 90% interval."""
    errors, repeats, spreads = [], [], []
    for origin in origins:
        ahead = track.rows(slice(origin, np.searchsorted(track.time, track.time[origin - 1] + DAY, "right")))
        if not len(ahead):
            continue
        forecast = forecast_at_glider(track.rows(slice(origin)), 48)
        during = np.linspace(ahead.start.astype(float), ahead.time.astype(float), 25, axis=1)
        u, v, spread = (
            np.interp(during, forecast.time.astype(float), forecast[name][:, 0]).mean(axis=1)
            for name in ("u", "v", "u_std")
        )
        errors += [*(u - ahead.u), *(v - ahead.v)]
        repeats += [*(track.u[origin - 1] - ahead.u), *(track.v[origin - 1] - ahead.v)]
        spreads += [*spread, *spread]
    inside = np.abs(errors) < SIGMAS_FOR_90 * np.array(spreads)
    return np.sqrt(np.mean(np.square(errors))), np.sqrt(np.mean(np.square(repeats))), inside.mean()


def early_part(path: Path) -> tuple[np.ndarray, xr.Dataset]:
    series = xr.load_dataset(path)
    return (series.u + 1j * series.v).values[: int(0.7 * series.sizes["time"])], series


def moored(currents: np.ndarray, hours: int) -> np.ndarray:
    """Hourly currents at one cell, or averaged over the upper levels, with short gaps filled."""
    while True:
        first = RANDOM.integers(len(currents) - hours)
        piece = currents[first : first + hours]
        if piece.ndim == 3:
            piece = piece[:, RANDOM.integers(piece.shape[1]), RANDOM.integers(piece.shape[2])]
        else:
            piece = piece[:, : RANDOM.integers(1, 5)].mean(axis=1)
        seen = np.isfinite(piece)
        if seen.mean() > 0.85:
            return np.interp(np.arange(hours), np.flatnonzero(seen), piece[seen])


def flown(daily: np.ndarray, cell_metres: float, hours: int) -> np.ndarray:
    """Hourly currents met by a glider that takes a new heading every few days. A small grid holds it still."""
    moves = min(daily.shape[1:]) > 10
    while True:
        day, heading = RANDOM.uniform(0, len(daily) - hours / 24 - 1), RANDOM.uniform(0, 2 * np.pi)
        cell, met = RANDOM.uniform(0, np.array(daily.shape[1:]) - 1), []
        while len(met) < hours:
            current = map_coordinates(daily, [[day + len(met) / 24], *cell[:, None]], order=1, cval=np.nan)[0]
            if not np.isfinite(current):
                break
            met.append(current)
            heading = RANDOM.uniform(0, 2 * np.pi) if RANDOM.random() < 1 / 72 else heading
            ground = moves * (current + 0.25 * np.exp(1j * heading))
            cell += np.array([ground.imag, ground.real / 0.8]) * 3600 / cell_metres
        else:
            return np.array(met)


def as_dives(hourly: np.ndarray, lat: float) -> Track:
    usual, hour, rows = RANDOM.integers(2, 7), 0.0, []
    while True:
        length = usual * (RANDOM.uniform(0.9, 1.1) if RANDOM.random() > 0.15 else RANDOM.uniform(0.15, 1.5))
        if hour + length > len(hourly) - 1:
            break
        mean = np.interp(np.linspace(hour, hour + length, 13), np.arange(len(hourly)), hourly).mean()
        noise = 0.25 if RANDOM.random() < 0.015 else np.hypot(0.008, 40 / 3600 / length)
        rows.append((hour, hour + length, mean + noise * complex(*RANDOM.normal(size=2))))
        hour += length + RANDOM.uniform(0, 0.3)
    start, end, current = map(np.array, zip(*rows, strict=True))
    start, end = (np.datetime64("2020-01-01", "s") + hours * HOUR for hours in (start, end))
    return Track(
        start=start, time=end, lat=np.full(len(end), lat), lon=np.zeros(len(end)), u=current.real, v=current.imag
    )


def simulated(data: Path) -> Iterator[tuple[str, list[Track]]]:
    def lengths() -> np.ndarray:
        return RANDOM.integers(5 * 24, 18 * 24, MISSIONS)

    for path in sorted(data.glob("hourly/*.nc")):
        currents, series = early_part(path)
        yield path.stem, [as_dives(moored(currents, hours), float(series.lat.mean())) for hours in lengths()]
    # Daily fields lack what changes within a day, so a deep mooring lends them that.
    deep, mooring = early_part(data / "hourly" / "drake-mooring.nc")
    for name in GRIDDED:
        currents, series = early_part(data / "currents" / f"{name}.nc")
        daily, tracks = currents[:, 0] if currents.ndim == 4 else currents, []
        for hours in lengths():
            lent = moored(deep, hours)
            quick = lent - np.convolve(np.pad(lent, 12, "edge"), np.ones(25) / 25, "valid")
            met = flown(daily, 111e3 * abs(float(series.lat[1] - series.lat[0])), hours)
            tracks.append(as_dives(met + quick * RANDOM.uniform(0.3, 1), float(mooring.lat.mean())))
        yield name, tracks


def main(data: Path, is_simulated: bool) -> None:
    if is_simulated:
        scores = {
            f"{name} (simulated)": [
                score(track, RANDOM.choice(np.arange(FIRST_FORECAST, len(track) - 2), FORECASTS)) for track in tracks
            ]
            for name, tracks in simulated(data)
        }
    else:
        tracks = {path.stem: read_surfacings(path) for path in sorted(data.glob("surfacings/*.csv"))}
        scores = {name: [score(track, range(FIRST_FORECAST, len(track)))] for name, track in tracks.items()}
    rows, ratios = [], []
    for name, missions in scores.items():
        rmse, repeated, inside = np.transpose(missions)
        ratios.append(np.exp(np.log(rmse / repeated).mean()))
        rows.append([name, f"{rmse.mean():.3f}", f"{repeated.mean():.3f}", f"{ratios[-1]:.3f}", f"{inside.mean():.0%}"])
    print_table(["Dives", "RMSE (m/s)", "Last dive (m/s)", "Ratio", "Inside the 90% interval"], rows)
    print(f"Geometric mean of the ratios: {np.exp(np.log(ratios).mean()):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--simulated", action="store_true")
    arguments = parser.parse_args()
    main(arguments.data, arguments.simulated)
