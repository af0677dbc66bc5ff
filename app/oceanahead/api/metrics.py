"""Prometheus metrics. With several workers each counts in a shared folder, and any of them reports all."""

import os
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, multiprocess

_SECONDS = (0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60)
_METHODS = frozenset({"GET", "HEAD", "POST", "DELETE"})


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._requests = Counter(
            "oceanahead_requests", "Requests answered", ["method", "route", "status"], registry=self._registry
        )
        self._seconds = Histogram(
            "oceanahead_request_seconds", "Time to answer", ["route"], buckets=_SECONDS, registry=self._registry
        )
        self._cache = Counter(
            "oceanahead_cache_lookups", "Forecasts by their X-Cache", ["result"], registry=self._registry
        )
        # Looking up a label costs more than counting.
        self._labelled = cache(self._labelled_anew)

    def count(self, method: str, route: str, status: int, cached: bytes | None, seconds: float) -> None:
        """`route` is a template, never a path: callers must not be able to mint labels."""
        durations, counters = self._labelled(method if method in _METHODS else "other", route, status, cached)
        durations.observe(seconds)
        for counter in counters:
            counter.inc()

    def report(self) -> bytes:
        if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
            return generate_latest(self._registry)
        workers = CollectorRegistry()
        multiprocess.MultiProcessCollector(workers)  # type: ignore[no-untyped-call]
        return generate_latest(workers)

    def _labelled_anew(
        self, method: str, route: str, status: int, cached: bytes | None
    ) -> tuple[Histogram, list[Counter]]:
        lookups = [self._cache.labels(cached.decode())] if cached else []
        return self._seconds.labels(route), [self._requests.labels(method, route, status), *lookups]
