"""The folder of real series that bundled models are built from: `currents/*.nc`, `hourly/*.nc` and `ssp/*.nc`."""

from pathlib import Path

import netCDF4

from oceanahead.errors import InvalidInput
from oceanahead.forecast.sound.window import with_data
from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.physics.daily import daily_means
from oceanahead.read.inputs import read_currents, read_profiles
from oceanahead.read.options import ReadOptions

# By the first word of a file's name.
_PRODUCERS = {
    "agulhas": "ESA GlobCurrent",
    "drake": "DIMES",
    "kuroshio": "GLORYS12, Copernicus Marine Service",
    "west": "DUACS, Copernicus Marine Service",
    "doordewind": "GeoXYZ and Aqua Vision for RVO, CC BY 4.0",
    "drogden": "DHI WaterBench, CC BY 4.0",
    "flinten": "DHI WaterBench, CC BY 4.0",
    "san": "NOAA CO-OPS",
    "argo": "Argo, doi:10.17882/42182",
    "cariaco": "CARIACO Ocean Time-Series, BCO-DMO",
    "ooi": "Ocean Observatories Initiative",
    "papa": "NOAA PMEL",
    "wod": "World Ocean Database 2001",
}


def training_files(folder: Path) -> list[Path]:
    """The series whose `use` attribute allows training."""
    paths = []
    for path in sorted(folder.glob("*.nc")):
        with netCDF4.Dataset(path) as dataset:
            if getattr(dataset, "use", None) == "train":
                paths.append(path)
    if not paths:
        raise InvalidInput("no_data", f"{folder} holds no NetCDF file whose attribute use is train.")
    return paths


def read_days(path: Path) -> Field:
    return daily_means(read_currents(path, ReadOptions()))


def read_casts(path: Path) -> Profiles:
    return with_data(read_profiles(path, ReadOptions()))


def credit(path: Path) -> str:
    """A series' name with its producer, as a manifest lists it."""
    producer = _PRODUCERS.get(path.stem.partition("-")[0])
    return f"{path.stem} ({producer})" if producer else path.stem
