"""Bellhop's files, which run as they are: an `.env` for a profile, and with it an `.ssp` and a `.bty` for a section."""

import io
import re
import zipfile

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.ocean.profiles import ProfileForecast
from oceanahead.ocean.section import Section
from oceanahead.ocean.times import stamp
from oceanahead.ocean.types import Float64Array, ModelId
from oceanahead.write.profiles import text
from oceanahead.write.profiles.options import BellhopOptions, Run

# Older builds of Bellhop hold 2,001 points, and each point is a stop for every ray.
MOST_POINTS = 2000
FREQUENCY = 1000.0
# Sand, from Jensen and others, Computational Ocean Acoustics: m/s, shear m/s, g/cm³, dB per wavelength.
SEABED = "1650.0 0.0 1.9 0.8"
_RUN_LETTERS = {"arrivals": "A", "loss": "I", "coherent_loss": "C"}
_LOSS_DEPTHS, _LOSS_RANGES = 201, 500
# Rays are traced a little past the last receiver, and the water and seabed must reach further still.
_RAYS_END, _WATER_ENDS = 1.05, 1.1


def write(forecast: ProfileForecast, options: BellhopOptions) -> bytes:
    rows = text.spaced(forecast.depth, 3)
    depth, speed = forecast.depth[rows], forecast.sound_speed[-1, rows].astype(np.float64)
    rows = text.corners(depth, speed, MOST_POINTS)
    bottom, run = float(f"{depth[-1]:.3f}"), options.run or "arrivals"
    # The default path of arrivals is steep enough that no profile can bend it away from the receiver.
    usual_km = min(1.0, round(bottom / 1000, 6)) if run == "arrivals" else float(np.clip(round(bottom / 50), 1, 100))
    water = _water(forecast.model, forecast.time[-1], depth[rows], speed[rows], options, run, is_section=False)
    return text.lines([*water, *_run(run, options, options.range_km or usual_km, (bottom, bottom), bottom)])


def section_files(section: Section, options: BellhopOptions) -> dict[str, bytes]:
    """Each file by its suffix. Bellhop finds the others by the name of the `.env`."""
    check_decoded_size(8 * section.sound_speed.size, "This .ssp file", "Ask for fewer ranges or a larger depth_step.")
    length = float(section.range[-1])
    range_km, run = options.range_km or round(length, 4), options.run or "loss"
    if range_km > length + 1e-3:
        raise InvalidInput("bad_option", f"range_km is past the end of the track, at {length:.3f} km.")
    rows = text.spaced(section.depth, 3)
    rows = rows[np.unique(np.linspace(0, len(rows) - 1, min(len(rows), MOST_POINTS)).round().astype(int))]
    depth, bottom = section.depth[rows], float(f"{section.depth[-1]:.3f}")
    # A ray that leaves the field stops the run, so both ends are carried outward.
    km = np.array([-length, *section.range, _WATER_ENDS * length + 0.1 * bottom / 1000])
    speed = np.pad(section.sound_speed[:, rows], ((1, 1), (0, 0)), "edge")
    seabed = np.pad(section.seabed, 1, "edge").clip(max=bottom)
    at_ends = float(seabed[0]), float(np.interp(range_km, km, seabed))
    water = _water(section.model, section.time, depth, speed[0].astype(np.float64), options, run, is_section=True)
    by_depth = (" ".join(map("{:.3f}".format, row)) for row in speed.T.tolist())
    return {
        ".env": text.lines([*water, *_run(run, options, range_km, at_ends, bottom)]),
        ".ssp": text.lines([str(len(km)), " ".join(map("{:.5f}".format, km)), *by_depth]),
        ".bty": text.lines(["'L'", str(len(km)), *map("{:.5f} {:.3f}".format, km, seabed)]),
    }


def write_section(section: Section, options: BellhopOptions) -> bytes:
    """The three files as one zip."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for suffix, content in section_files(section, options).items():
            archive.writestr(zipfile.ZipInfo(f"section{suffix}"), content, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def _water(
    model: ModelId,
    time: np.datetime64,
    depth: Float64Array,
    speed: Float64Array,
    options: BellhopOptions,
    run: Run,
    is_section: bool,
) -> list[str]:
    name = re.sub(r"[^\w.-]+", "_", model.name, flags=re.ASCII)[:24]
    # Q reads the water from the .ssp, and * the seabed from the .bty. T adds Thorp's absorption.
    interpolation, seabed = ("Q", "A*") if is_section else ("C", "A")
    return [
        f"'OceanAhead {name} {stamp(time)}'",
        f"{options.frequency or FREQUENCY}",
        "1",
        f"'{interpolation}VW{'' if run == 'arrivals' else 'T'}'",
        f"0 0.0 {depth[-1]:.3f}",
        *map("{:.3f} {:.3f} /".format, depth, speed),
        f"'{seabed}' 0.0",
        f"{depth[-1]:.3f} {SEABED} /",
    ]


def _run(run: Run, options: BellhopOptions, range_km: float, seabed: tuple[float, float], bottom: float) -> list[str]:
    """The source, the receivers and the rays. `seabed` is the depth of water at the source and at `range_km`."""
    source = min(50, round(seabed[0] / 10, 4)) if options.source_depth is None else options.source_depth
    receiver = seabed[1] / 2 if options.receiver_depth is None else options.receiver_depth
    if not 0 < source < seabed[0]:
        raise InvalidInput("bad_option", f"source_depth must lie in the water, between 0 and {seabed[0]:g} m.")
    if receiver > (floor := seabed[1] if run == "arrivals" else bottom):
        raise InvalidInput("bad_option", f"receiver_depth is below the bottom, at {floor:g} m. Give bottom_depth.")
    depths, ranges = ["1", f"{float(receiver)} /"], ["1", f"{float(range_km)} /"]
    if run != "arrivals":
        ranges = [str(_LOSS_RANGES), f"{range_km / _LOSS_RANGES:.8g} {float(range_km)} /"]
        if options.receiver_depth is None:
            depths = [str(_LOSS_DEPTHS), f"0.0 {bottom} /"]
    return [
        *("1", f"{float(source)} /", *depths, *ranges),
        f"'{_RUN_LETTERS[run]}'",
        "0",
        "-89.0 89.0 /",
        f"0.0 {bottom * _RAYS_END + 1:.3f} {range_km * _RAYS_END:.6g}",
    ]
