import asyncio
import shutil
import signal

import pytest
from fastapi.testclient import TestClient
from redis import Redis

from oceanahead.api.app import create_app
from oceanahead.inference.registry import BUNDLED_DIR
from oceanahead.settings import Settings
from oceanahead.storage.cache import MemoryCache
from tests.support import EXAMPLES, wait_until

BODY = (EXAMPLES / "currents.json").read_bytes()


def service(**settings):
    return TestClient(create_app(Settings(**settings)), base_url="http://127.0.0.1")


def ask(client, body=BODY, **params):
    reply = client.post("/predict/current", content=body, params=params, headers={"Content-Type": "application/json"})
    assert reply.status_code == 200
    return reply.headers["X-Cache"], reply.content


@pytest.fixture
def cached(redis_server):
    with service(redis_url=redis_server.url) as client:
        yield client


@pytest.fixture(scope="module")
def right(http):
    return ask(http)[1]


@pytest.mark.parametrize("kind", ["memory", "redis"])
def test_only_the_same_input_and_options_hit(request, kind, right):
    with service(redis_url=request.getfixturevalue("redis_server").url if kind == "redis" else None) as client:
        assert [ask(client), ask(client)] == [("miss", right), ("hit", right)]
        for change in (
            {"steps": 2},
            {"model": "p-att"},
            {"format": "safetensors"},
            {"body": BODY.replace(b"0.1", b"0.2")},
        ):
            assert ask(client, **change)[0] == "miss"


def test_with_the_cache_off_nothing_hits(http):
    assert ask(http)[0] == ask(http)[0] == "miss"


def test_replicas_share_answers_but_not_across_a_retrained_model(redis_server, tmp_path):
    outcomes = []
    for weights in ("p-att", "p-att", "w-p-att"):
        shutil.copytree(BUNDLED_DIR / weights, tmp_path / "mine", dirs_exist_ok=True)
        with service(redis_url=redis_server.url, model_dir=tmp_path) as client:
            outcomes.append(ask(client, model="mine")[0])
    assert outcomes == ["miss", "hit", "miss"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda redis, key: redis.set(key, b"junk"),
        lambda redis, key: redis.setrange(key, 300, b"77"),
        lambda redis, key: (redis.delete(key), redis.lpush(key, "a list")),
    ],
    ids=["replaced", "altered", "another type"],
)
def test_a_corrupt_entry_is_a_miss_and_is_replaced(cached, redis_server, right, damage):
    ask(cached)
    with Redis.from_url(redis_server.url) as redis:
        (key,) = redis.keys()
        assert 0 < redis.ttl(key) <= 3600
        damage(redis, key)
    assert [ask(cached), ask(cached)] == [("miss", right), ("hit", right)]


def test_answers_go_on_while_redis_is_dead_and_caching_resumes(cached, redis_server, right):
    ask(cached)
    redis_server.kill()
    assert ask(cached) == ("miss", right)
    redis_server.start()
    wait_until(lambda: ask(cached) == ("hit", right))


def test_answers_go_on_while_redis_is_frozen_and_caching_resumes(cached, redis_server, right):
    ask(cached, steps=2)
    redis_server.process.send_signal(signal.SIGSTOP)
    try:
        assert ask(cached, steps=2)[0] == "miss"
        assert ask(cached) == ("miss", right)
    finally:
        redis_server.process.send_signal(signal.SIGCONT)
    wait_until(lambda: ask(cached) == ("hit", right))


def test_the_memory_cache_keeps_the_newest_answers_within_its_bound():
    async def kept():
        cache = MemoryCache(100_000, 60)
        for number in range(50):
            await cache.put(bytes([number]), bytes(9_000))
        return [number for number in range(50) if await cache.get(bytes([number]))]

    assert asyncio.run(kept()) == list(range(40, 50))
