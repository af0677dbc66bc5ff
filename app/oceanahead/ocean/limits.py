"""The stated limits of size."""

from oceanahead.errors import TooLarge
from oceanahead.ocean.job import checkpoint

MIB = 2**20
MAX_BODY_BYTES = 128 * MIB
MAX_DECODED_BYTES = 1024 * MIB


def check_decoded_size(values: float, what: str, way_out: str) -> None:
    """Refuse `values` float32 numbers, before they are allocated, if they are past the limit.

    The service also learns from this whether a request is small enough to answer without a thread.
    """
    if 4 * values > MAX_DECODED_BYTES:
        raise TooLarge(
            "too_large",
            f"{what} would take {4 * values / MIB:,.0f} MiB, and the limit is "
            f"{MAX_DECODED_BYTES // MIB:,} MiB. {way_out}",
        )
    checkpoint(values)
