"""Checking an uploaded NetCDF file's structure before the NetCDF library acts on it."""

import io
from math import prod

import h5py

from oceanahead.errors import InvalidInput
from oceanahead.read.source import CLASSIC_SIGNATURES, Source

_BYTES_FOR_TEXT = 64


def screen(source: Source) -> int:
    """The bytes that it takes once decoded, by its header. One that refers to other files is refused."""
    content = source.read_bytes()
    if content.startswith(CLASSIC_SIGNATURES):
        return len(content)  # The classic format has no compression and no links.
    try:
        with h5py.File(io.BytesIO(content), "r") as file:
            links: list[tuple[bytes, int]] = []
            file.id.links.visit(lambda name, link: links.append((name, link.type)), info=True)
            # Links are judged before any is followed.
            if all(kind == h5py.h5l.TYPE_HARD for _, kind in links):
                members = [h5py.h5o.open(file.id, name) for name, _ in links]
                sizes = [_size(member) for member in members if isinstance(member, h5py.h5d.DatasetID)]
                if None not in sizes:
                    return sum(filter(None, sizes))
    except MemoryError:
        raise
    except Exception:  # A damaged header surfaces as almost any exception.
        raise source.damaged() from None
    raise InvalidInput(
        "external_reference",
        f"{source.label} has links, or virtual or external storage, which refer to other files. "
        "Send a file that holds all its data itself.",
    )


def _size(dataset: h5py.h5d.DatasetID) -> int | None:
    """None if the data lie elsewhere."""
    layout = dataset.get_create_plist()
    if layout.get_layout() == h5py.h5d.VIRTUAL or layout.get_external_count():
        return None
    # A chunk is unpacked whole, however little of it the variable uses.
    chunk = prod(layout.get_chunk()) if layout.get_layout() == h5py.h5d.CHUNKED else 0
    width = _BYTES_FOR_TEXT if dataset.dtype.hasobject else max(dataset.dtype.itemsize, 4)
    return int(max(prod(dataset.shape or ()), chunk) * width)
