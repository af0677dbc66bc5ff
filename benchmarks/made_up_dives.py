"""Simulated missions through the first 70% of real series, with noise and some wild dives."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import xarray as xr
from scipy.ndimage import map_coordinates

from oceanahead.ocean.geodesy import Place
from oceanahead.ocean.times import HOUR
from oceanahead.ocean.track import Track

TIDAL, STRAITS = ("doordewind", "san-francisco-bay"), ("drogden", "flinten")
GRIDDED = ("agulhas", "kuroshio", "west-med")
RANDOM = np.random.default_rng(0)


class Series:
    def __init__(self, path: Path) -> None:
        series = xr.load_dataset(path)
        self.currents = (series.u + 1j * series.v).values[: int(0.7 * series.sizes["time"])]
        self.lat = np.atleast_1d(series.lat)
        self.place = float(series.lat.mean()), float(series.lon.mean())

    def moored(self, hours: int) -> np.ndarray:
        """Hourly currents, averaged over the upper levels, with short gaps filled."""
        while True:
            first = RANDOM.integers(len(self.currents) - hours)
            piece = self.currents[first : first + hours, : RANDOM.integers(1, 5)].mean(axis=1)
            seen = np.isfinite(piece)
            if seen.mean() > 0.85:
                return np.interp(np.arange(hours), np.flatnonzero(seen), piece[seen])

    def flown(self, hours: int) -> np.ndarray:
        """Hourly currents met by a glider that takes a new heading every few days. A small grid holds it still."""
        daily = self.currents[:, 0] if self.currents.ndim == 4 else self.currents
        moves, cell_metres = min(daily.shape[1:]) > 10, 111e3 * abs(self.lat[1] - self.lat[0])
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


def as_dives(hourly: np.ndarray, place: Place) -> Track:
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
    lat, lon = (np.full(len(end), degrees) for degrees in place)
    return Track(start=start, time=end, lat=lat, lon=lon, u=current.real, v=current.imag)


def missions(data: Path, rounds: int) -> Iterator[Track]:
    """Each round has four on a shelf and four in deep water, of 5 to 15 days."""
    hourly = {name: Series(data / "hourly" / f"{name}.nc") for name in (*TIDAL, *STRAITS, "drake-mooring")}
    gridded, deep = [Series(data / "currents" / f"{name}.nc") for name in GRIDDED], hourly["drake-mooring"]
    for _ in range(rounds):
        # Most shelves lie between a sea that is all tide and a strait that has none.
        for tidal, strait in ((hourly[a], hourly[b]) for a in TIDAL for b in STRAITS):
            hours = RANDOM.integers(5 * 24, 15 * 24)
            tide, rest = np.exp(RANDOM.uniform(np.log([0.03, 0.05]), np.log([1, 0.5])))
            yield as_dives(tide * tidal.moored(hours) + rest * strait.moored(hours), tidal.place)
        yield as_dives(deep.moored(RANDOM.integers(5 * 24, 15 * 24)), deep.place)
        # Daily fields lack what changes within a day, so the deep mooring lends them that.
        for field in gridded:
            hours = RANDOM.integers(5 * 24, 15 * 24)
            lent = deep.moored(hours)
            quick = lent - np.convolve(np.pad(lent, 12, "edge"), np.ones(25) / 25, "valid")
            yield as_dives(field.flown(hours) + quick * RANDOM.uniform(0.3, 1), deep.place)
