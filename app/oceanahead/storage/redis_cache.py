"""The answer cache in Redis, shared by workers and replicas."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any

from blake3 import blake3
from redis.asyncio import BlockingConnectionPool, Redis
from redis.exceptions import RedisError

from oceanahead.errors import InvalidInput

log = logging.getLogger(__name__)

_PREFIX = b"oceanahead:answer:"
_SEAL_BYTES = 16
_PATIENCE_SECONDS = 0.5
_REST_SECONDS = 2.0


class RedisCache:
    def __init__(self, url: str, largest_answer: int, seconds: int) -> None:
        try:
            self._redis = Redis.from_pool(BlockingConnectionPool.from_url(url, max_connections=32))
        except ValueError:
            raise InvalidInput("bad_setting", "OCEANAHEAD_REDIS_URL must look like redis://host:6379/0.") from None
        self._largest_answer = largest_answer
        self._seconds = seconds
        self._resting_until = 0.0

    async def get(self, key: bytes) -> bytes | None:
        entry = await self._try(lambda: self._redis.get(_name(key)))
        if not isinstance(entry, bytes):
            return None
        answer = entry[_SEAL_BYTES:]
        return answer if entry[:_SEAL_BYTES] == _seal(key, answer) else None

    async def put(self, key: bytes, answer: bytes) -> None:
        if len(answer) <= self._largest_answer:
            await self._try(lambda: self._redis.set(_name(key), _seal(key, answer) + answer, ex=self._seconds))

    async def state(self) -> str:
        return "up" if await self._try(self._redis.ping) else "down"

    async def close(self) -> None:
        await self._redis.aclose()

    async def _try(self, command: Callable[[], Awaitable[Any] | Any]) -> Any:
        """The command's result, or None. After a failure Redis is left alone for a while, so that few requests wait."""
        if time.monotonic() < self._resting_until:
            return None
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                return await command()
        except (RedisError, OSError) as error:
            # An entry of the wrong type is no outage: the next put replaces it.
            if not str(error).startswith("WRONGTYPE"):
                self._resting_until = time.monotonic() + _REST_SECONDS
                log.warning("Redis does not answer (%s); forecasting without the cache", type(error).__name__)
            return None


def _name(key: bytes) -> bytes:
    return _PREFIX + key.hex().encode()


def _seal(key: bytes, answer: bytes) -> bytes:
    """Ties an answer to its key, so that a damaged or misplaced entry counts as a miss."""
    return blake3(answer, key=key).digest(_SEAL_BYTES)
