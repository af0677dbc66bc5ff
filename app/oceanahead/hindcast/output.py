"""The Zarr store that a hindcast fills, which also records what it is made from and how far it has come."""

import hashlib
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import xarray as xr
import zarr

from oceanahead.errors import InvalidInput, quoted
from oceanahead.forecast.currents.hourly import HOURLY_VARIABLES
from oceanahead.hindcast.archive import Archive
from oceanahead.hindcast.hourly import last_hours_seen
from oceanahead.hindcast.plan import HindcastOptions, Plan
from oceanahead.inference.model import Model
from oceanahead.ocean.field import Field
from oceanahead.ocean.times import DAY, HOUR
from oceanahead.ocean.types import Indices
from oceanahead.write.currents.dataset import to_dataset

HindcastFingerprint = dict[str, Any]
"""Everything that decides the output's values and chunks."""

_FINGERPRINT, _FINISHED = "hindcast_recipe", "progress/finished"
_START = {"long_name": "The last day or hour that the forecast saw", "standard_name": "forecast_reference_time"}


def fingerprint_of(store: Path, model: Model, options: HindcastOptions, plan: Plan) -> HindcastFingerprint:
    """The input is known by its files' names, sizes and times, as reading them all would take too long."""
    listing = hashlib.sha256()
    for path in sorted(store.rglob("*")) if store.is_dir() else [store]:
        if path.is_file():
            about = path.stat()
            listing.update(repr((path.relative_to(store).parts, about.st_size, about.st_mtime_ns)).encode())
    return options.model_dump(mode="json", by_alias=True) | {
        "input": listing.hexdigest(),
        "model": model.manifest.sha256,
        "blocks": [plan.starts.start, plan.starts_in_block, *plan.tile_shape],
    }


def is_vacant(path: Path) -> bool:
    return not path.exists() or (path.is_dir() and not any(path.iterdir()))


def create(path: Path, fingerprint: HindcastFingerprint, archive: Archive, model: Model, plan: Plan) -> None:
    """All NaN, which takes no space. It appears under its name only once it is whole."""
    is_hourly = model.manifest.step == "1h"
    steps = np.arange(1, fingerprint["steps"] * (24 if is_hourly else 1) + 1, dtype=np.int32)
    starts = last_hours_seen(archive, plan.starts, model) if is_hourly else archive.days[plan.starts]
    # One cell in the archive's layout lends the names and attributes that every output of currents has.
    cell = np.zeros((1,) * (1 + len(archive.grid.shape)), np.float32)
    names = HOURLY_VARIABLES if is_hourly else [name.removesuffix("_next") for name in model.outputs]
    arrays: dict[str, Any] = dict.fromkeys(names, cell)
    axes = archive.coordinates()
    sample = to_dataset(Field.of(**arrays | {name: values[:1] for name, values in axes.items()}))
    coordinates: dict[str, Any] = {
        "start": ("start", starts, _START),
        "step": ("step", steps, {"long_name": "Hours ahead" if is_hourly else "Days ahead"}),
        "time": (("start", "step"), starts[:, None] + (HOUR if is_hourly else DAY) * steps, {"standard_name": "time"}),
    }
    for name, values in axes.items():
        coordinates[name] = (sample[name].dims, values if sample[name].dims else values[0], sample[name].attrs)
    dataset = xr.Dataset(coords=coordinates, attrs=sample.attrs)
    dataset.attrs |= {
        "title": "Ocean current hindcast",
        "model": model.id.name,
        "model_version": model.id.version,
        "notes": "\n".join(archive.notes_for(model)),
        "status": "unfinished",
        _FINGERPRINT: json.dumps(fingerprint),
    }
    with TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
        staged = Path(folder) / path.name
        dataset.to_zarr(staged, zarr_format=2, consolidated=False)
        group = zarr.open_group(staged, mode="r+")
        for name in arrays:
            group.create_array(
                name,
                shape=(len(starts), len(steps), *archive.grid.shape),
                chunks=(plan.starts_in_block, 24 if is_hourly else 1, *archive.in_frame(*plan.tile_shape)),
                dtype="float32",
                fill_value=np.nan,
                attributes=sample[name].attrs
                | {"_ARRAY_DIMENSIONS": ["start", "step", *map(str, sample[name].dims[1:])]},
            )
        group.create_array(
            _FINISHED, shape=(len(plan),), chunks=(4096,), dtype="bool", attributes={"_ARRAY_DIMENSIONS": ["block"]}
        )
        zarr.consolidate_metadata(staged)
        staged.replace(path)


class Output:
    """A store that was created with `fingerprint`. Any other is refused."""

    def __init__(self, path: Path, fingerprint: HindcastFingerprint) -> None:
        self._path = path
        try:
            self._group: Any = zarr.open_group(path, mode="r+", zarr_format=2, use_consolidated=False)
            made_with = json.loads(str(self._group.attrs[_FINGERPRINT]))
        except (OSError, KeyError, ValueError):
            raise InvalidInput(
                "bad_output", f"{path} exists and is not a hindcast, so it is left alone. Name a new store."
            ) from None
        if differing := next((name for name in fingerprint if made_with.get(name) != fingerprint[name]), None):
            raise InvalidInput(
                "other_hindcast",
                f"{path} is another hindcast: it differs in {quoted(differing)}. "
                "Repeat the command that began it, on the unchanged input, or name a new store.",
            )

    def write(self, name: str, where: tuple[Any, ...], values: Any) -> None:
        self._group[name][where] = values

    def unfinished(self) -> Indices:
        return np.flatnonzero(~self._group[_FINISHED][:])

    def record(self, blocks: list[int]) -> None:
        """Only the command records, and only after a worker has written all of a block."""
        self._group[_FINISHED][blocks] = True

    def complete(self) -> None:
        self._group.attrs["status"] = "complete"
        zarr.consolidate_metadata(self._path)
