"""Answers kept for a while, so that a repeated request costs no forecast."""

from collections.abc import Iterable
from typing import Protocol

from blake3 import blake3
from cachetools import TTLCache

from oceanahead.settings import Settings

# Roughly what Python spends on an entry besides its bytes.
_ENTRY_OVERHEAD = 400
_LARGEST_SHARE = 8


class Cache(Protocol):
    """No method raises: a cache that is down only costs time."""

    async def get(self, key: bytes) -> bytes | None: ...

    async def put(self, key: bytes, answer: bytes) -> None: ...

    async def state(self) -> str:
        """`memory`, or for Redis `up` or `down`."""

    async def close(self) -> None: ...


def cache_key(parts: Iterable[bytes]) -> bytes:
    """Clients share the cache, so the hash is one that cannot be made to collide."""
    digest = blake3()
    for part in parts:
        digest.update(len(part).to_bytes(8)).update(part)
    return digest.digest()


class MemoryCache:
    """Bounded in bytes. Used from the event loop alone."""

    def __init__(self, most_bytes: int, seconds: int) -> None:
        self._answers: TTLCache[bytes, bytes] = TTLCache(
            most_bytes, seconds, getsizeof=lambda a: len(a) + _ENTRY_OVERHEAD
        )

    async def get(self, key: bytes) -> bytes | None:
        return self._answers.get(key)

    async def put(self, key: bytes, answer: bytes) -> None:
        if len(answer) + _ENTRY_OVERHEAD <= self._answers.maxsize / _LARGEST_SHARE:
            self._answers[key] = answer

    async def state(self) -> str:
        return "memory"

    async def close(self) -> None:
        self._answers.clear()


def open_cache(settings: Settings) -> Cache | None:
    if not settings.cache:
        return None
    if settings.redis_url is None:
        return MemoryCache(settings.cache_bytes, settings.cache_seconds)
    from oceanahead.storage.redis_cache import RedisCache

    return RedisCache(settings.redis_url, settings.cache_bytes // _LARGEST_SHARE, settings.cache_seconds)
