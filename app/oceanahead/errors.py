"""Every error that OceanAhead raises on purpose."""

from typing import ClassVar


class OceanAheadError(Exception):
    """`code` is stable, for programs; `detail` names the cause, for people."""

    status: ClassVar[int] = 500

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class Unauthorized(OceanAheadError):
    """The service needs a key, and none or a wrong one was given."""

    status = 401


class Forbidden(OceanAheadError):
    """The request may not do this, whatever key it holds."""

    status = 403


class NotFound(OceanAheadError):
    """No such site."""

    status = 404


class TooLarge(OceanAheadError):
    """The input, or the answer asked for, is past a stated limit."""

    status = 413


class UnsupportedFormat(OceanAheadError):
    """The input is in no format that OceanAhead reads."""

    status = 415


class InvalidInput(OceanAheadError):
    """The data or the options cannot give a right answer."""

    status = 422


class BrokenModel(OceanAheadError):
    """A model folder is damaged, or was written by a newer release."""


class Unavailable(OceanAheadError):
    """The service or its database cannot answer now; trying again later may work."""

    status = 503


def quoted(text: object, longest: int = 40) -> str:
    """A user's word as a message may show it: short, and on one line."""
    shown = str(text)
    return repr(shown if len(shown) <= longest else shown[:longest] + "…")
