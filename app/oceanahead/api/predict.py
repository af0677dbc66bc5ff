"""What the stateless routes share: the cache, and whether a request is worth a thread."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from time import thread_time

from fastapi import Response
from pydantic import BaseModel

from oceanahead.api.bodies import Upload
from oceanahead.api.query import respond
from oceanahead.api.service import Service
from oceanahead.inference.model import Model
from oceanahead.ocean.job import Interrupted, Job
from oceanahead.storage.cache import cache_key
from oceanahead.write.formats import Format

_RELEASE = version("oceanahead")
# Handing a request to a thread costs a large share of a small one. So it runs on the event loop if its body is
# within this size, the last of its kind took no longer than this, and it announces no more numbers than this.
_SMALL_BYTES, _QUICK_SECONDS, _FEW_VALUES = 512 * 1024, 0.01, 1_500_000


async def answer(
    service: Service,
    work: Callable[[], bytes],
    upload: Upload,
    options: BaseModel,
    model: Model | None,
    chosen: Format,
) -> Response:
    """What `work` writes, which must follow from the other arguments and `ocean.clock` alone."""
    size = _small_size(upload)
    given = [(name, getattr(options, name)) for name in sorted(options.model_fields_set)]
    made_by = model and (model.id, model.manifest.sha256)
    asked = ascii((work.__qualname__, given, made_by, chosen.suffix, chosen.file_name))
    if service.cache:
        find_key = partial(_key, asked, upload)
        key = await service.off_loop(find_key) if size is None else find_key()
        if (content := await service.cache.get(key)) is not None:
            return respond(content, chosen, {"X-Cache": "hit"})
    content, job = await _run(service, work, None if size is None else (asked, size.bit_length()))
    if service.cache and not job.has_read_clock:
        await service.cache.put(key, content)
    return respond(content, chosen, {"X-Cache": "miss"})


async def _run(service: Service, work: Callable[[], bytes], kind: tuple[str, int] | None) -> tuple[bytes, Job]:
    def timed() -> tuple[bytes, float]:
        began = thread_time()
        return work(), thread_time() - began

    content = None
    if kind in service.quick_requests:
        job = Job(values_left=_FEW_VALUES)
        with suppress(Interrupted):
            content, seconds = job.run(timed)
    if content is None:
        job = Job()
        content, seconds = await service.off_loop(timed, job)
    if kind and seconds <= _QUICK_SECONDS:
        service.quick_requests[kind] = True
    else:
        service.quick_requests.pop(kind, None)
    return content, job


def _small_size(upload: Upload) -> int | None:
    """The size of a small body of plain arrays. Any file may unpack to much more than it weighs."""
    if upload.is_multipart or upload.files[0].stated_kind not in ("json", "safetensors"):
        return None
    size = len(upload.files[0].read_bytes())
    return size if size <= _SMALL_BYTES else None


def _key(asked: str, upload: Upload) -> bytes:
    """Made from the raw bytes, so that a hit skips parsing."""
    parts = [(name, source) for name, sources in upload.parts.items() for source in sources]
    names = ascii([(name, source.name, source.stated_kind) for name, source in parts])
    return cache_key([f"{_RELEASE} {asked} {names}".encode(), *(source.read_bytes() for _, source in parts)])
