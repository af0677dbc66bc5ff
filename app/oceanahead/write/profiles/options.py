"""What a caller may ask of the writers of profiles."""

from typing import Literal

from pydantic import Field

from oceanahead.ocean.axes import DEEPEST
from oceanahead.ocean.options import Options

Run = Literal["arrivals", "loss", "coherent_loss"]


class BellhopOptions(Options):
    run: Run | None = Field(None, description="Bellhop: arrivals for a profile and loss for a section by default")
    frequency: float | None = Field(None, gt=0, le=1e7, description="Bellhop: frequency in Hz")
    source_depth: float | None = Field(None, ge=0, le=DEEPEST, description="Bellhop: source depth in metres")
    receiver_depth: float | None = Field(None, ge=0, le=DEEPEST, description="Bellhop: receiver depth in metres")
    range_km: float | None = Field(None, gt=0, le=20_000, description="Bellhop: range to the receiver")
