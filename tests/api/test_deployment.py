import re
from pathlib import Path

import yaml

from oceanahead.settings import Settings

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
NAMES = {name.upper() for name in Settings.model_fields}


def test_compose_publishes_the_gateway_alone_and_on_loopback():
    published = [(name, port.split(":")[0]) for name, service in SERVICES.items() for port in service.get("ports", [])]
    assert published == [("gateway", "127.0.0.1")]


def test_compose_sets_only_settings_that_exist():
    given = {name for name in SERVICES["service"]["environment"] if name.startswith("OCEANAHEAD_")}
    assert given < {f"OCEANAHEAD_{name}" for name in NAMES}


def test_the_manual_lists_every_setting():
    assert set(re.findall(r"^\| `([A-Z_]+)` \|", (ROOT / "docs" / "deploy.md").read_text(), re.MULTILINE)) == NAMES
