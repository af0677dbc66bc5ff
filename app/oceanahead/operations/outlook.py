"""What drift and reach share: they start from one place, which may be the glider's last fix."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import pydantic

from oceanahead.errors import InvalidInput
from oceanahead.ocean.geodesy import Place
from oceanahead.operations.planning import PlanInputs, PlanRequest, read_inputs
from oceanahead.read.gliders import Logs
from oceanahead.read.gliders.mission import with_paths
from oceanahead.read.inputs import Data
from oceanahead.routing.options import GliderOptions, Stop

Start = Sequence[float] | Mapping[str, float] | str


class OutlookOptions(GliderOptions):
    needs_levels: ClassVar[bool] = False
    start: Stop | None = pydantic.Field(None, description="Where the glider is; the surfacings' last fix by default")


Outlook = TypeVar("Outlook", bound=OutlookOptions)


def outlook_inputs(
    kind: type[Outlook], dataset: Data, surfacings: "Logs | None" = None, wind: "Data | None" = None, **options: Any
) -> PlanInputs[Outlook]:
    """From a caller whose file names may be opened."""
    request = PlanRequest(dataset, with_paths(options, Path()), surfacings, wind=wind)
    return read_inputs(kind, request, keep_levels=kind.needs_levels)


def starting_point(inputs: PlanInputs[Outlook]) -> tuple[Place, PlanInputs[Outlook]]:
    """Without `start`, the glider leaves from its last fix, and at that time."""
    options, track = inputs.options, inputs.track
    if options.start is not None:
        return options.start.place, inputs
    if track is None:
        raise InvalidInput("missing_field", "Give start, or surfacings to take the last fix from.")
    if options.now is not None:
        track = track.until(options.present())
    depart = options.depart or track.time[-1].item()
    return track.last_fix, replace(inputs, options=options.model_copy(update={"depart": depart}))
