"""Profiles for any places and times, from scattered casts or from none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from oceanahead.forecast.sound.background import usable_casts
from oceanahead.forecast.sound.cadence import describe_days
from oceanahead.forecast.sound.kriging import Kriged, krige
from oceanahead.forecast.sound.series import LevelForecast
from oceanahead.forecast.sound.sonic_layer import Guides, keep_duct
from oceanahead.ocean.casts import Cast
from oceanahead.ocean.places import Points
from oceanahead.ocean.types import ModelId
from oceanahead.physics import atlas
from oceanahead.physics.ducts import layer_levels

ATLAS, KRIGING = ModelId("atlas", "1"), ModelId("kriging", "1")
# A cast less close than the first counts for nothing. Below the second, the answer is mostly the atlas's.
_NEGLIGIBLE, MOSTLY_ATLAS = 0.01, 0.3
_COASTAL = 0.5


@dataclass(frozen=True)
class Scattered:
    """A mean profile for each point, and what it rests on."""

    mean: LevelForecast
    guides: Guides
    model: ModelId
    casts: list[Cast]
    """Those that count, the best first."""

    def with_ducts(self, points: Points) -> LevelForecast:
        mean = self.mean
        assert mean.sound_speed_std is not None
        speed, odds = keep_duct(mean.depth, mean.sound_speed, mean.sound_speed_std, mean.time, points.lat, self.guides)
        return replace(mean, sound_speed=speed, layer_odds=odds)


def estimate(casts: Sequence[Cast], points: Points) -> Scattered:
    usable = usable_casts(casts, points)
    kriged = krige(usable, points) if usable else None
    if kriged is None or (kriged.has_atlas and kriged.closeness.max() < _NEGLIGIBLE):
        return _from_atlas(points, had_casts=bool(casts))
    layers = np.array([cast.depth[layer_levels(cast.sound_speed)] for cast in kriged.casts])
    guides = Guides(Points.of(kriged.casts).time, layers, kriged.closeness)
    mean = LevelForecast(points.time, kriged.depth, kriged.sound_speed, kriged.sound_speed_std, _notes(kriged, points))
    return Scattered(mean, guides, KRIGING, kriged.casts)


def _from_atlas(points: Points, had_casts: bool) -> Scattered:
    usual = atlas.columns(points.lat, points.lon, points.time)
    speed, std = (values(atlas.ANSWER_LEVELS).astype(np.float32) for values in (usual.sound_speed, usual.spread))
    why = "No cast is near enough to count" if had_casts else "There are no casts"
    notes = [f"{why}, so this is the atlas: the usual water of the place and month, not today's."]
    if usual.coast.max() > _COASTAL:
        notes.append("The atlas is poor in shallow and coastal water, and knows nothing of rivers. Take a cast.")
    guides = Guides.none(points.time)
    return Scattered(LevelForecast(points.time, atlas.ANSWER_LEVELS, speed, std, tuple(notes)), guides, ATLAS, [])


def _notes(kriged: Kriged, points: Points) -> tuple[str, ...]:
    best = kriged.closeness.max(axis=1)
    worst = best.argmin()
    km, days = (apart[worst, kriged.closeness[worst].argmax()] for apart in points.apart_from(Points.of(kriged.casts)))
    away = f"{km:,.1f} km and {describe_days(days)}" if points.is_placed else describe_days(days)
    around = "the atlas" if kriged.has_atlas else "their mean, as there is no atlas for them"
    at_most = "at most " * (len(best) > 1)
    notes = [f"Estimated from {len(kriged.casts)} cast(s) and {around}. The closest is {at_most}{away} away."]
    if far := np.count_nonzero(best < MOSTLY_ATLAS):
        which = "this answer is" if far == len(best) else f"{far} of the {len(best)} profiles are"
        notes.append(f"Far from every cast, {which} mostly {'the atlas' if kriged.has_atlas else 'their mean'}.")
    return tuple(notes)
