"""`oceanahead serve`."""

import os
from typing import Annotated

from typer import Option


def serve(
    host: Annotated[str, Option(help="Address to listen on")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    workers: Annotated[int, Option(min=1, help="Processes; about one for each core")] = 1,
    demo: Annotated[bool, Option("--demo", help="Add a read-only simulated site")] = False,
    allow_anonymous: Annotated[
        bool, Option("--allow-anonymous", help="Serve beyond loopback with no keys")
    ] = False,
) -> None:
    """Run the HTTP service."""
    import uvicorn

    from oceanahead.inference.registry import Registry
    from oceanahead.settings import load_settings

    # Workers are new processes, which read their settings from the environment.
    for name, given in (("DEMO", demo), ("ALLOW_ANONYMOUS", allow_anonymous)):
        if given:
            os.environ[f"OCEANAHEAD_{name}"] = "true"
    Registry(load_settings().model_dir)
    # uvloop is a little cheaper, and starves some clients when there are hundreds.
    uvicorn.run(
        "oceanahead.api.app:create_app",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        loop="asyncio",
        http="httptools",
        ws="none",
        access_log=False,
    )
