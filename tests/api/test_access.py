import re

import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from oceanahead.api.access import OPEN_PATHS, _host_name
from oceanahead.api.app import create_app
from oceanahead.cli.serve import _check_start
from oceanahead.errors import InvalidInput
from oceanahead.settings import Settings, load_settings
from tests.support import run_cli


def client_of(**settings):
    return TestClient(create_app(Settings(**settings)), base_url="http://127.0.0.1:8000")


@pytest.fixture(scope="module")
def keyed(clean_environment):
    return client_of(api_keys="first-key, second-key")


def test_with_keys_every_data_route_needs_one(keyed):
    paths = keyed.get("/openapi.json").json()["paths"]
    closed = [(method, path) for path in paths.keys() - OPEN_PATHS for method in paths[path]]
    assert {("post", "/predict/current"), ("delete", "/sites/{name}"), ("get", "/metrics")} <= set(closed)
    for method, path in closed:
        response = keyed.request(method, re.sub(r"\{.*\}", "a", path))
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert paths[path][method]["security"]
    for path in ("/health", "/ready", "/docs", "/docs/assets/swagger-ui.css"):
        assert keyed.get(path).status_code == 200


@pytest.mark.parametrize(
    ("header", "status"),
    [
        (b"Bearer first-key", 200),
        (b"bearer  second-key", 200),
        (b"Bearer first-ke", 401),
        (b"Bearer first-key,second-key", 401),
        (b"Bearer ", 401),
        (b"Bearer \xff", 401),
        (b"Basic first-key", 401),
    ],
)
def test_only_a_whole_key_opens(keyed, header, status):
    assert keyed.get("/models", headers={"Authorization": header, "Host": "any.example"}).status_code == status


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("LOCALHOST.", 200),
        ("[::1]:8000", 200),
        ("127.0.0.2", 200),
        ("rebound.example:8000", 403),
        ("localhost.rebound.example", 403),
        ("127.0.0.1.rebound.example", 403),
        ("0.0.0.0:8000", 403),
    ],
)
def test_with_no_keys_only_loopback_names_are_served(http, host, status):
    assert http.get("/models", headers={"Host": host}).status_code == status


@pytest.mark.parametrize("keys", ["", "key"])
def test_allowed_hosts_add_names(keys):
    http = client_of(allowed_hosts="Ship.example:8000,*.fleet.example", api_keys=keys)
    hosts = ("ship.example", "a.fleet.example:443", "localhost", "fleet.example", "other.example")
    assert [http.get("/health", headers={"Host": host}).status_code for host in hosts] == [200, 200, 200, 403, 403]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_a_page_from_another_origin_can_neither_read_nor_change(http, headers):
    # A form can post files to any origin without asking first.
    pushed = http.post("/sites/a/casts", files={"files": b"time,depth,sound_speed"}, headers=headers)
    for response in (pushed, http.get("/sites", headers=headers), http.options("/sites/a", headers=headers)):
        assert (response.status_code, response.json()["code"]) == (403, "other_origin")
        assert "access-control-allow-origin" not in response.headers


def test_the_services_own_page_and_links_to_it_work(http):
    assert http.get("/models", headers={"Origin": "http://127.0.0.1"}).status_code == 200
    assert http.get("/models", headers={"Sec-Fetch-Site": "same-origin"}).status_code == 200
    linked = http.get("/docs", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert (linked.status_code, linked.headers["X-Frame-Options"]) == (200, "DENY")


@given(st.text("ab1.:[]@/", max_size=12))
def test_no_prefix_turns_another_host_into_a_loopback_one(prefix):
    assert _host_name(f"localhost{prefix}.example") in ("", f"localhost{prefix}.example")


def test_serve_refuses_to_listen_beyond_loopback_with_no_keys():
    # An address kept for documentation, so that nothing could listen even if the check were gone.
    result = run_cli("serve", "--host", "192.0.2.1", env={"OCEANAHEAD_API_KEYS": " , "})
    assert result.returncode == 1
    assert re.fullmatch(r"oceanahead: With no keys.*--allow-anonymous\.\n", result.stderr)


@pytest.mark.parametrize("setting", [("OCEANAHEAD_API_KEYS", "key"), ("OCEANAHEAD_ALLOW_ANONYMOUS", "true")])
def test_keys_or_an_explicit_word_allow_it(monkeypatch, setting):
    with pytest.raises(InvalidInput):
        _check_start("")
    monkeypatch.setenv(*setting)
    assert _check_start("0.0.0.0") == "info"


@pytest.mark.parametrize(
    "url", ["mysql://me:secret@host/db", "postgresql://me:se@cret@host/db", "postgresql://me:se/cret@h/db", "sqlite://"]
)
def test_a_bad_database_url_is_refused_without_showing_it(monkeypatch, url):
    monkeypatch.setenv("OCEANAHEAD_DATABASE_URL", url)
    with pytest.raises(InvalidInput, match="OCEANAHEAD_DATABASE_URL") as refusal:
        load_settings()
    assert "cret" not in str(refusal.value)
