"""`oceanahead serve`."""

import os
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from oceanahead.errors import InvalidInput

_DRAIN_SECONDS = 60


def serve(
    host: Annotated[str, Option(help="Address to listen on")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    workers: Annotated[int, Option(min=1, help="Processes; about one for each core")] = 1,
    demo: Annotated[bool, Option("--demo", help="Add a read-only simulated site")] = False,
    allow_anonymous: Annotated[bool, Option("--allow-anonymous", help="Serve beyond loopback with no keys")] = False,
) -> None:
    """Run the HTTP service."""
    import uvicorn

    from oceanahead.api.connections import Connection, allow_many_connections
    from oceanahead.api.logs import log_config

    # Workers are new processes, which read their settings from the environment.
    for name, given in (("DEMO", demo), ("ALLOW_ANONYMOUS", allow_anonymous)):
        if given:
            os.environ[f"OCEANAHEAD_{name}"] = "true"
    level = _check_start(host)
    allow_many_connections()
    with ExitStack() as stack:
        if workers > 1:
            shared = stack.enter_context(TemporaryDirectory(prefix="oceanahead-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared
        # uvloop is a little cheaper, and starves some clients when there are hundreds.
        uvicorn.run(
            "oceanahead.api.app:create_app",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            loop="asyncio",
            http=Connection,
            ws="none",
            access_log=False,
            server_header=False,
            log_config=log_config(level),
            timeout_graceful_shutdown=_DRAIN_SECONDS,
            # A worker that parses a large body can miss the supervisor's ping, and must not die for it.
            timeout_worker_healthcheck=_DRAIN_SECONDS,
        )


def _check_start(host: str) -> str:
    """Refuse in one line what would fail in every worker, or be unsafe. Returns the log level."""
    from oceanahead.api.access import is_loopback
    from oceanahead.inference.registry import Registry
    from oceanahead.settings import load_settings
    from oceanahead.storage.cache import open_cache

    settings = load_settings()
    if not (is_loopback(host) or settings.api_keys or settings.allow_anonymous):
        raise InvalidInput(
            "open_to_all",
            f"With no keys, anyone who reaches {host or 'this machine'} could read and delete sites. "
            "Set OCEANAHEAD_API_KEYS, or give --allow-anonymous.",
        )
    settings.check_database_driver()
    open_cache(settings)
    Registry(settings.model_dir)
    return settings.log_level
