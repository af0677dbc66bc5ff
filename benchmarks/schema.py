"""Schemathesis over the whole OpenAPI schema, looking for any 5xx: python -m benchmarks.schema [EXAMPLES]"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from oceanahead import Client
from oceanahead.settings import sqlite_url
from tests.support import EXAMPLES, Server

# Without this, nearly every request to a site would end at its 404.
CONFIG = """
[[operations]]
include-method = ["GET"]
parameters = { "path.name" = "filled" }
"""

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        env = {"OCEANAHEAD_DATABASE_URL": sqlite_url(Path(folder, "sites.db")), "OCEANAHEAD_LOG_LEVEL": "error"}
        Path(folder, "schemathesis.toml").write_text(CONFIG)
        with Server(env=env) as server, Client(server.url) as client:
            client.push_currents("filled", EXAMPLES / "currents.json")
            client.push_casts("filled", EXAMPLES / "profiles.json")
            command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
            options = "--checks not_a_server_error --phases examples,coverage,fuzzing --suppress-health-check all"
            examples = ["--seed", "1", "--max-examples", sys.argv[1] if sys.argv[1:] else "100"]
            sys.exit(subprocess.run([*command, *options.split(), *examples], cwd=folder).returncode)
