"""What the Slocum and Seaglider files share."""

import textwrap
import unicodedata

from oceanahead.errors import InvalidInput
from oceanahead.ocean.route import Route
from oceanahead.physics.depth_average import shortfall_among
from oceanahead.write.routes.wording import headline, printable

# Gliders read a line into a small buffer.
_WIDEST = 76
_MARKUP = str.maketrans({"<": "(", ">": ")", "=": " ", "#": " ", "°": " deg", "×": "x"})


def check_allowed(route: Route) -> None:
    if refusal := route.file_refusal:
        raise InvalidInput(refusal.code, refusal.detail)


def comments(route: Route, prefix: str, *behaviour: str) -> list[str]:
    """Short lines of ASCII in which nothing that a user typed can pass for a command."""
    paragraphs = [
        "OceanAhead route. Check it on a nautical chart.",
        *headline(route),
        "Fly it with current correction on. The start is not listed.",
        *behaviour,
        *filter(None, [shortfall_among(route.notes)]),
        *(f"WARNING: {warning}" for warning in route.warnings),
    ]
    lines = (line for text in paragraphs for line in textwrap.wrap(plain(text), _WIDEST, subsequent_indent="  "))
    return [f"{prefix} {line}" for line in lines]


def plain(text: str) -> str:
    unaccented = unicodedata.normalize("NFKD", printable(text)).translate(_MARKUP)
    return unaccented.encode("ascii", "ignore").decode()


def encode(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode("ascii")
