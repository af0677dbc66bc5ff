"""What the service is, and whether it is well."""

from typing import Any

import msgspec
from fastapi import APIRouter, Request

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
    """Forecasts can be made. A cache that is down only costs time."""
    cache = service_of(request).cache
    return {"status": "ready", "cache": await cache.state() if cache else "off"}
