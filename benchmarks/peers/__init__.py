"""Starts the servers that OceanAhead is compared with, each on loopback and set up as its fastest."""

import json
import os
import subprocess
import sys
from pathlib import Path

from oceanahead.inference.manifest import GRAPH_FILE
from oceanahead.inference.registry import BUNDLED_DIR
from tests.support import Listener, free_port

HERE = Path(__file__).parent
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
_ENVIRONMENT = os.environ | {
    "GRAPH": str(BUNDLED_DIR / "p-att" / GRAPH_FILE),
    "ORT_DISABLE_TELEMETRY": "1",
    "PYTHONPATH": str(HERE),
}


class MLServer(Listener):
    path = "/v2/models/p-att/infer"

    def __init__(self, environment: Path, scratch: Path) -> None:
        self.python = environment.absolute() / "bin" / "python"
        port, self.grpc_port = free_port(), free_port()
        settings = {
            "host": "127.0.0.1",
            "http_port": port,
            "grpc_port": self.grpc_port,
            "metrics_port": free_port(),
            "parallel_workers": 0,
            "gzip_enabled": False,
            "debug": False,
            "grpc_max_message_length": 2**30,
        }
        (scratch / "settings.json").write_text(json.dumps(settings))
        (scratch / "model-settings.json").write_text('{"name": "p-att", "implementation": "mlserver_model.PAtt"}')
        super().__init__(
            [self.python.with_name("mlserver"), "start", "."], port, env=_ENVIRONMENT, cwd=scratch, **QUIET
        )


class PydanticRoute(Listener):
    path = "/predict"

    def __init__(self) -> None:
        port = free_port()
        command = [sys.executable, "-m", "uvicorn", "pydantic_route:app", "--port", str(port), "--no-access-log"]
        super().__init__(command, port, env=_ENVIRONMENT, **QUIET)
