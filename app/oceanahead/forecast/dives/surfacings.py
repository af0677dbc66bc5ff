"""The current at a glider, forecast from its own dives alone."""

import numpy as np

from oceanahead.errors import InvalidInput
from oceanahead.forecast.dives.dive_model import DiveModel, Spans, recent_dives
from oceanahead.ocean.field import Field, Forecast
from oceanahead.ocean.times import DAY, HOUR, describe, start_of_day
from oceanahead.ocean.track import Track
from oceanahead.ocean.types import ModelId

MODEL = ModelId("surfacings", "1")
_DIVES_FOR_A_TIDE = 4


def forecast_at_glider(track: Track, hours: int, every_hours: int = 1) -> Forecast:
    """At the last fix: each whole hour after it or, with `every_hours` 24, the mean of each day after its own."""
    dives = recent_dives(track)
    if not len(dives):
        raise InvalidInput("no_data", "The surfacings hold fixes but no current. Give u and v, or a field of currents.")
    last = track.time[-1]
    daily = every_hours * HOUR == DAY
    first = start_of_day(last) + DAY if daily else last.astype("datetime64[h]") + HOUR
    time = first + np.arange(0, hours, every_hours) * HOUR
    span = DAY if daily else 0 * HOUR
    model = DiveModel.fit(Spans.between(dives.start, dives.time), dives.current, track.last_fix[0])
    current, spread = model.forecast(Spans.between(time, time + span))

    notes = [
        *track.notes,
        f"From {len(dives)} dive(s) alone, up to {describe(dives.time[-1])}: it holds near the glider.",
    ]
    if len(dives) < _DIVES_FOR_A_TIDE:
        notes.append("So few dives cannot show a tide, and the spread is only a guess.")
    u, v, std = (values.astype(np.float32)[:, None] for values in (current.real, current.imag, spread))
    point = Field.of(u=u, v=v, u_std=std, v_std=std, lat=track.lat[-1:], lon=track.lon[-1:])
    return Forecast(
        variables=point.variables,
        grid=point.grid,
        time=time,
        frame_span=span,
        notes=(*notes, *model.notes(dives)),
        model=MODEL,
    )
