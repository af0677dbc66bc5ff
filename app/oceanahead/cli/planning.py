"""Options that `route`, `pilot`, `drift` and `reach` share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Start = Annotated[str, Option("--from", metavar="POSITION", help="Where the glider is")]
Speed = Annotated[float | None, Option(metavar="M/S", help="Through the water; from the logs, else 0.3")]
Depart = Annotated[str | None, Option(metavar="TIME", help="Now by default, if the currents cover it")]
Now = Annotated[str | None, Option(metavar="TIME", help="The present, in place of the clock's")]
DiveDepth = Annotated[float | None, Option(metavar="METRES", help="1,000 by default")]
KeepOut = Annotated[Path | None, Option(metavar="FILE", help="GeoJSON polygons to avoid")]
Clearance = Annotated[
    float | None, Option(metavar="METRES", help="From land, shallows and keep-out areas; up to 1,000 by default")
]
Bathymetry = Annotated[
    str | None,
    Option(metavar="FILE|none", help="GEBCO or ETOPO; by default the currents' own seabed, else the bundled relief"),
]
MinDepth = Annotated[
    float | None, Option(metavar="METRES", help="Shallower water is avoided; a twentieth of the dive by default")
]
SeaError = Annotated[float | None, Option(metavar="M/S", help="How far the real sea may differ; 0 trusts the currents")]
Logs = Annotated[
    list[Path] | None, Option(metavar="FILES", help="The glider's logs, which correct the currents; may repeat")
]
Wind = Annotated[
    list[Path] | None, Option(metavar="FILES", help="10 m wind, under which the currents are forecast; may repeat")
]


def bathymetry_option(typed: str | None) -> Path | str | None:
    return typed if typed is None or typed.lower() == "none" else Path(typed)


def files_read(
    forecast: list[Path], logs: list[Path] | None, wind: list[Path] | None, *others: Path | str | None
) -> list[Path]:
    """Those that the output must not replace."""
    return [*forecast, *(logs or ()), *(wind or ()), *(Path(name) for name in others if name)]
