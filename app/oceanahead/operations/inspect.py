"""Reading files whose kind of data is not known."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import pydantic

from oceanahead.errors import InvalidInput, OceanAheadError
from oceanahead.ocean.casts import unstack
from oceanahead.ocean.field import Field
from oceanahead.ocean.profiles import Profiles
from oceanahead.ocean.times import stamps
from oceanahead.ocean.track import Track
from oceanahead.read import isolation
from oceanahead.read.fields.summary import Summary
from oceanahead.read.folders import files_of
from oceanahead.read.gliders import is_glider_log, read_surfacings
from oceanahead.read.inputs import (
    Data,
    read_currents,
    read_field,
    read_profiles,
    read_wind,
    sources_of,
    survey_currents,
)
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source

if TYPE_CHECKING:
    from oceanahead.read.kinds import Holdings


class Surveyed(NamedTuple):
    """Currents of which `field` may hold only the first and the last few days. `summary` is then of them all."""

    field: Field
    summary: Summary


Found = Field | Surveyed | Profiles | Track
Readers = Mapping[str, Callable[[list[Source], ReadOptions], Found]]

_READERS: Readers = {
    "currents": read_currents,
    "casts": read_profiles,
    "surfacings": lambda files, options: read_surfacings(files),
    "wind": read_wind,
    "bathymetry": lambda files, options: read_field(files, ("seabed",), options),
}
_KIND_OF_TASK = {"current": "currents", "ssp": "casts"}
_FILES_JUDGED = 20
_CASTS_SHOWN = 12
# Enough to tell land that is written as still water.
_DAYS_HELD = 3


class InspectOptions(ReadOptions):
    task: Literal["ssp", "surfacings"] | None = pydantic.Field(
        None, description="Also read the files: `ssp` adds their last casts, and `surfacings` all of those"
    )


def describe_files(files: Sequence[Source], options: InspectOptions) -> dict[str, Any]:
    """What each file holds, by its header. One that holds nothing known has no kind, and a `detail` that says why."""
    answer: dict[str, Any] = {"files": [_described(file, _holdings(file, options)) for file in files]}
    if options.task == "surfacings":
        answer["surfacings"] = read_surfacings(files).records()
    elif options.task == "ssp":
        profiles = read_profiles(files, options)
        casts = zip(unstack(profiles)[-_CASTS_SHOWN:], stamps(profiles.time[-_CASTS_SHOWN:]), strict=True)
        answer["casts"] = [vars(cast) | {"time": time} for cast, time in casts]
    return answer


def read_whatever(data: Data, options: ReadOptions, task: str | None = None, surveys: bool = False) -> list[Found]:
    """What `task` asks for, or else what the files most likely hold. A glider's casts come with its surfacings.

    With `surveys`, currents are surveyed rather than held whole.
    """
    sources, readers = sources_of(data), dict(_READERS)
    if surveys:
        readers["currents"] = lambda files, options: Surveyed(*survey_currents(files, options, _DAYS_HELD))
    if task:
        return [readers[_KIND_OF_TASK.get(task, task)](sources, options)]
    found = _most_likely(sources, options, readers)
    if isinstance(found, Profiles) and is_glider_log(sources[0]):
        try:
            return [found, read_surfacings(sources)]
        except InvalidInput as error:
            return [found.noted(f"The surfacings were not read. {error.detail}")]
    return [found]


def _most_likely(sources: list[Source], options: ReadOptions, readers: Readers) -> Found:
    """Headers are looked into only if the first guess fails, and the refusal is of the kind that they show."""
    if sources[0].kind == "text" and is_glider_log(sources[0]):
        return read_surfacings(sources)
    guess = "casts" if options.position else "currents"
    try:
        return readers[guess](sources, options)
    except OceanAheadError as error:
        faults = {guess: error}
    holdings = [_holdings(file, options) for file in _some_files(sources)]
    held = [kind for kind in readers if any(kind in one.kinds for one in holdings)]
    # A model's wind is no stand-in for its currents, but a glider's file is mostly wanted for its casts.
    for kind in held[:1] + [kind for kind in held[1:] if kind in ("casts", "surfacings")]:
        try:
            if kind not in faults:
                found = readers[kind](sources, options)
                if isinstance(found, Profiles) and "currents" in held:
                    return found.noted(f"The currents were not read. {faults['currents']}")
                return found
        except OceanAheadError as error:
            faults[kind] = error
    if held:
        raise faults[held[0]]
    raise holdings[0].fault or faults[guess]


def _some_files(sources: list[Source]) -> list[Source]:
    """A folder of a glider's logs is judged whole: its files need not have the extensions of data."""
    logs = [source for source in sources if source.kind == "folder" and is_glider_log(source)]
    try:
        return logs + files_of(sources)[:_FILES_JUDGED]
    except InvalidInput:
        if not logs:
            raise
        return logs


def _holdings(file: Source, options: ReadOptions) -> "Holdings":
    from oceanahead.read import kinds

    try:
        return isolation.guarded(kinds.of_files, [file], options)[0]
    except OceanAheadError as error:
        if error.status >= 500:
            raise
        return kinds.Holdings((), error)


def _described(file: Source, holdings: "Holdings") -> dict[str, Any]:
    kind, *also = holdings.kinds or (None,)
    return {"name": file.name, "kind": kind, "also": also} | (
        {"detail": holdings.fault.detail} if holdings.fault else {}
    )
