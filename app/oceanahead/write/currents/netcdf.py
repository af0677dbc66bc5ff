"""Currents as CF NetCDF that drift models read."""

from dataclasses import replace

import numpy as np

from oceanahead.ocean.axes import circles_the_globe, west_to_east, wrap_longitude
from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.times import DAY
from oceanahead.ocean.types import Float64Array, Indices
from oceanahead.write.currents.dataset import contents_of
from oceanahead.write.netcdf import file_of


def write(field: Field, options: object = None) -> bytes:
    """A forecast begins with the last observed frame, as drift models see no current before the first."""
    if field.grid.is_rectilinear:
        field = _with_monotonic_axes(field)
    if not isinstance(field, Forecast) or field.last_observed is None:
        return file_of(contents_of(field))
    whole = _from_last_observed(field, field.last_observed)
    contents = contents_of(whole)
    unit = "hour" if field.step < DAY else "day"
    meaning = f"{unit.title()}s ahead: 0 is the last observed {unit}, and forecasts are 1 onward"
    steps = np.arange(len(whole.u), dtype=np.int32)
    contents.coordinates["step"] = (("time",), steps, {"long_name": meaning, "units": "1"})
    return file_of(contents)


def _with_monotonic_axes(field: Field) -> Field:
    """As CF asks. An axis that is so already keeps the order that it came in."""
    for name, axis in field.grid.coordinates.items():
        order, rising = _usual_longitudes(axis) if name == "lon" else (np.argsort(axis), np.sort(axis))
        if not (np.array_equal(axis, rising) or np.array_equal(axis[::-1], rising)):
            field = field.select({name: order})
            field = field.mapped(lambda values: values, replace(field.grid, **{name: rising}))  # type: ignore[arg-type]
    return field


def _usual_longitudes(lon: Float64Array) -> tuple[Indices, Float64Array]:
    """Rising, and within -180 to 180 or 0 to 360, since OpenDrift looks for positions nowhere else."""
    order, rising = west_to_east(lon)
    for turned in (rising, rising - 360, rising + 360):
        if (turned[0] >= -180 and turned[-1] <= 180) or (turned[0] >= 0 and turned[-1] <= 360):
            return order, turned
    return west_to_east(wrap_longitude(lon)) if circles_the_globe(rising) else (order, rising)


def _from_last_observed(forecast: Forecast, last: Field) -> Forecast:
    no_error = np.abs(last.u * 0)
    observed = {"u": last.u, "v": last.v, "u_std": no_error, "v_std": no_error}
    arrays = {name: np.concatenate([observed[name], values]) for name, values in forecast.variables.items()}
    time = None if forecast.time is None else np.append(forecast.time[0] - forecast.step, forecast.time)
    return replace(forecast, time=time, variables=arrays)
