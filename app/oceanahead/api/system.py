"""What the service is, and whether it is well."""

from typing import Any

import msgspec
from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from oceanahead.api.service import service_of

router = APIRouter(tags=["service"])


@router.get("/models")
async def models(request: Request) -> dict[str, Any]:
    """Each model's manifest, and whether it is its task's default."""
    registry = service_of(request).registry
    return {
        "models": [
            msgspec.to_builtins(model.manifest)
            | {"name": model.id.name, "default": model is registry.get(model.manifest.task)}
            for model in registry
        ]
    }


@router.get("/health")
async def health() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/ready")
async def ready(request: Request) -> dict[str, str]:
    """The state of the cache and the database. `/predict` needs neither, so even `degraded` is a 200."""
    service = service_of(request)
    cache = await service.cache.state() if service.cache else "off"
    database = await service.sites.state()
    is_degraded = cache == "down" or database not in ("up", "unused")
    return {"status": "degraded" if is_degraded else "ready", "cache": cache, "database": database}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(request: Request) -> Response:
    """Prometheus metrics, summed over the workers."""
    return Response(service_of(request).metrics.report(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
