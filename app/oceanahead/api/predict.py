"""What the stateless forecasts share: the cache, and whether a request is worth a thread."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version

from fastapi import Response

from oceanahead.api.query import respond
from oceanahead.api.service import Service
from oceanahead.inference.model import Model
from oceanahead.read.options import ReadOptions
from oceanahead.read.source import Source
from oceanahead.storage.cache import cache_key
from oceanahead.write.formats import JSON, SAFETENSORS, Format

_RELEASE = version("oceanahead")
# Below this, handing a request to a thread costs a large share of the request itself.
_SMALL_BYTES = 512 * 1024


async def answer(
    service: Service,
    work: Callable[[], bytes],
    sources: Sequence[Source],
    options: ReadOptions,
    model: Model,
    chosen: Format,
    large_answer: bool = False,
) -> Response:
    small = not large_answer and _is_small(sources, options, chosen)
    if service.cache:
        find_key = partial(_key, sources, options, model, chosen)
        key = find_key() if small else await service.off_loop(find_key)
        if (content := await service.cache.get(key)) is not None:
            return respond(content, chosen, {"X-Cache": "hit"})
    content = work() if small else await service.off_loop(work)
    if service.cache:
        await service.cache.put(key, content)
    return respond(content, chosen, {"X-Cache": "miss"})


def _is_small(sources: Sequence[Source], options: ReadOptions, chosen: Format) -> bool:
    return (
        sources[0].stated_kind in ("json", "safetensors")
        and len(sources[0].read_bytes()) <= _SMALL_BYTES
        and chosen.media_type in (JSON, SAFETENSORS)
        and options.reads_as_it_is
    )


def _key(sources: Sequence[Source], options: ReadOptions, model: Model, chosen: Format) -> bytes:
    """Made from the raw bytes, so that a hit skips parsing."""
    names = [(source.name, source.stated_kind) for source in sources]
    asked = (_RELEASE, model.id, model.manifest.sha256, chosen.suffix, list(options), names)
    return cache_key([ascii(asked).encode(), *(source.read_bytes() for source in sources)])
