"""What a model folder says about its graph."""

from math import ceil
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from oceanahead.errors import BrokenModel

FORMAT_VERSION = 1
MANIFEST_FILE = "manifest.json"
GRAPH_FILE = "model.onnx"

Task = Literal["current", "ssp"]
Step = Literal["1d", "1h"]
Count = Annotated[int, msgspec.Meta(ge=1)]


class Place(msgspec.Struct, frozen=True, kw_only=True):
    """The cells or levels that a site-specific model was trained for, in the order that it sees them."""

    shape: list[int]
    depth: list[float] | None = None
    lat: list[float] | None = None
    lon: list[float] | None = None


class Score(msgspec.Struct, frozen=True):
    """Error at the first step, on data held out from training."""

    rmse: float
    persistence_rmse: float


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    name: str
    version: str = ""
    task: Task
    description: str
    sha256: str = ""

    step: Step = "1d"
    """What a current model reads and answers: daily means, or hours. The three counts below are days for both."""
    window: Count
    """Days or profiles that the graph reads."""
    shortest_window: Count
    steps: Count | None
    """Steps made in one pass, beyond which forecasts are fed back; None if it answers for any lead."""
    takes_gaps: bool
    """Whether NaN may stand for a gap. If not, gaps are filled first."""
    reach: int = 0
    """How many cells away an input can change a forecast."""
    place: Place | None = None
    cadence_days: float | None = None
    """The only cadence that a site-specific sound speed model knows."""
    rank: int = 0
    """The bundled model of highest rank is the default for its task and step."""

    training_data: list[str] = []
    training_period: str | None = None
    settings: dict[str, Any] = {}
    scores: dict[str, Score] = {}

    def halo(self, steps: int) -> int:
        """How many cells away an input can change a forecast of `steps` steps."""
        return self.reach * ceil(steps / (self.steps or steps))


class _Versioned(msgspec.Struct):
    format_version: int


def read_manifest(folder: Path) -> Manifest:
    try:
        text = (folder / MANIFEST_FILE).read_bytes()
        version = msgspec.json.decode(text, type=_Versioned).format_version
        if version != FORMAT_VERSION:
            raise BrokenModel(
                "model_format",
                f"Model {folder.name} has format version {version}, and this release reads {FORMAT_VERSION}.",
            )
        return msgspec.json.decode(text, type=Manifest)
    except (OSError, msgspec.DecodeError) as error:
        raise BrokenModel("model_manifest", f"Model {folder.name} has no readable manifest: {error}") from None
