"""`/predict/*`: stateless forecasts."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version

from fastapi import APIRouter, Request, Response

from oceanahead.api.bodies import read_sources
from oceanahead.api.query import Query, RawRoute, respond
from oceanahead.api.schema import CURRENTS, PROFILES, operation
from oceanahead.api.service import Service, service_of
from oceanahead.forecast.current import forecast_currents
from oceanahead.forecast.ssp import forecast_profiles
from oceanahead.formats.reading import read_currents, read_profiles
from oceanahead.formats.source import Source
from oceanahead.formats.writing import CURRENT_FORMATS, JSON, SAFETENSORS, SSP_FORMATS, Format
from oceanahead.inference.model import Model
from oceanahead.options import CurrentOptions, ReadOptions, SspOptions
from oceanahead.storage.cache import cache_key

router = APIRouter(tags=["forecasts"], route_class=RawRoute)

CURRENT_QUERY = Query(CurrentOptions, CURRENT_FORMATS)
SSP_QUERY = Query(SspOptions, SSP_FORMATS)

_RELEASE = version("oceanahead")
# Below this, handing a request to a thread costs a large share of the request itself.
_SMALL_BYTES = 512 * 1024


@router.post("/predict/current", openapi_extra=operation(CURRENT_QUERY, CURRENTS, files=True))
async def predict_current(request: Request) -> Response:
    """Daily mean currents for the days after the last one sent."""
    options, chosen = CURRENT_QUERY(request)
    service = service_of(request)
    model = service.registry.get("current", options.model)
    sources = await read_sources(request)

    def work() -> bytes:
        field = read_currents(sources, options, model.manifest.window)
        return chosen.write(forecast_currents(field, model, options.steps, options.depth_average), options)

    return await _answer(service, work, sources, options, model, chosen)


@router.post("/predict/ssp", openapi_extra=operation(SSP_QUERY, PROFILES, files=True))
async def predict_ssp(request: Request) -> Response:
    """Sound speed profiles, from the surface to the bottom, for times after the last one sent."""
    options, chosen = SSP_QUERY(request)
    service = service_of(request)
    model = service.registry.get("ssp", options.model)
    sources = await read_sources(request)

    def work() -> bytes:
        return chosen.write(forecast_profiles(read_profiles(sources, options), model, **options.asked), options)

    return await _answer(service, work, sources, options, model, chosen, large_answer=options.depth_step < 1)


async def _answer(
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
