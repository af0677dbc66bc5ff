"""What every plot shares. There is no pyplot here, as its global state is not safe in a threaded service."""

import io

from matplotlib.axes import Axes
from matplotlib.figure import Figure


def figure(width: float, height: float) -> Figure:
    """Sizes are in inches."""
    return Figure((width, height), dpi=110, layout="compressed")


def set_title(axes: Axes, title: str) -> None:
    """A title may hold a user's name for a model, which must not be read as mathematics."""
    axes.set_title(title, loc="left", fontsize=11, parse_math=False)


def to_png(drawn: Figure) -> bytes:
    buffer = io.BytesIO()
    drawn.savefig(buffer, format="png", metadata={"Software": "OceanAhead"}, pil_kwargs={"compress_level": 3})
    return buffer.getvalue()
