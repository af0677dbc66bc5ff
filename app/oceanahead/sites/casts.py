"""A site's casts, each kept on depths of its own."""

from dataclasses import replace

import numpy as np

from oceanahead.errors import InvalidInput, TooLarge
from oceanahead.forecast.ssp_window import with_data
from oceanahead.ocean.casts import Cast, unstack
from oceanahead.ocean.places import DRIFT_KM_PER_DAY, FURTHEST_KM, NEAR_KM, km_between
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import DAY, describe
from oceanahead.sites.changes import Changes, check_times, keep
from oceanahead.storage.packing import Arrays
from oceanahead.storage.series import Record, Series

MOST_LEVELS = 20_000


def cast_of(record: Record) -> Cast:
    arrays = record.arrays
    position = arrays["position"].tolist() if "position" in arrays else ()
    return Cast(record.time, arrays["depth"], arrays["sound_speed"], *position)


def keep_casts(series: Series, profiles: Profiles) -> Changes:
    profiles = with_data(replace(profiles, notes=()))
    check_times(profiles.time)
    casts = unstack(profiles)
    if max(len(cast.depth) for cast in casts) > MOST_LEVELS:
        raise TooLarge("too_large", f"A site keeps casts of up to {MOST_LEVELS:,} levels. Thin these out.")
    for newest in series.observations.last(1):
        _check_place(casts[-1], cast_of(newest))
    changes = keep(series.observations, ((cast.time, _arrays(cast)) for cast in casts), _same)
    changes.notes += profiles.notes
    return changes


def _check_place(pushed: Cast, newest: Cast) -> None:
    """A site is one place, or follows one drifting float."""
    if pushed.lat is None or pushed.lon is None or newest.lat is None or newest.lon is None:
        return
    days = (pushed.time - newest.time) / DAY
    reach = min(NEAR_KM + DRIFT_KM_PER_DAY * abs(days), FURTHEST_KM if days >= 0 else np.inf)
    if (km := km_between((pushed.lat, pushed.lon), (newest.lat, newest.lon))) > reach:
        raise InvalidInput(
            "wrong_site",
            f"The cast of {describe(pushed.time)} is {km:,.0f} km from the site's newest, which is at "
            f"{newest.lat:.3f},{newest.lon:.3f}. Check its position, or push it to another site.",
        )


def _arrays(cast: Cast) -> Arrays:
    position = {} if cast.lat is None else {"position": np.array([cast.lat, cast.lon], np.float64)}
    return {"depth": cast.depth, "sound_speed": cast.sound_speed, **position}


def _same(a: Arrays, b: Arrays) -> bool:
    """Whether two casts measured the same. Empty levels and position follow the others in a push."""
    in_a, in_b = np.isfinite(a["sound_speed"]), np.isfinite(b["sound_speed"])
    return all(np.array_equal(a[name][in_a], b[name][in_b]) for name in ("depth", "sound_speed"))
