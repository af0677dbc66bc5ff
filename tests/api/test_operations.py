import json
import logging
import socket
import sys

import httpx
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

from oceanahead.api.app import create_app
from oceanahead.api.logs import JsonFormatter
from oceanahead.api.service import service_of
from oceanahead.settings import Settings
from tests.support import EXAMPLES, Server, wait_until

KEY = "a-key-that-must-stay-secret"
BODY = (EXAMPLES / "currents.json").read_bytes()
HEADERS = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}


def samples(text, name):
    return [s for family in text_string_to_metric_families(text) for s in family.samples if s.name == name]


def test_two_workers_count_together_log_as_json_and_finish_their_requests_on_sigterm(tmp_path):
    log = tmp_path / "log"
    env = {"OCEANAHEAD_API_KEYS": KEY, "TMPDIR": str(tmp_path)}
    with log.open("w") as stderr, Server("--workers", "2", env=env, stderr=stderr) as server:
        workers, sent = set(), []

        def both_have_answered():
            response = httpx.post(f"{server.url}/predict/current", content=BODY, headers=HEADERS, timeout=60)
            sent.append(response.raise_for_status().headers["X-Request-ID"])
            workers.add(sent[-1].partition("-")[0])
            return len(workers) == 2

        wait_until(lambda: log.read_text().count("startup complete") == 2)
        wait_until(both_have_answered)

        def counted():
            text = httpx.get(f"{server.url}/metrics", headers=HEADERS).text
            return sum(s.value for s in samples(text, "oceanahead_requests_total") if s.labels["method"] == "POST")

        wait_until(lambda: counted() == len(sent))
        httpx.get(f"{server.url}/models?key={KEY}", headers={"Authorization": f"Bearer {KEY}x"})

        with socket.create_connection(("127.0.0.1", server.port), timeout=60) as upload:
            head = HEADERS | {"Host": "localhost", "Content-Length": len(BODY), "Expect": "100-continue"}
            lines = ["POST /predict/current HTTP/1.1", *(f"{name}: {value}" for name, value in head.items())]
            upload.sendall("\r\n".join([*lines, "", ""]).encode())
            assert upload.recv(100).startswith(b"HTTP/1.1 100")
            server.process.terminate()
            wait_until(lambda: "Waiting for connections to close" in log.read_text())
            upload.sendall(BODY)
            assert upload.recv(100).startswith(b"HTTP/1.1 200")
        server.process.wait(60)

    assert KEY not in log.read_text()
    requests = [line for line in map(json.loads, log.read_text().splitlines()) if "status" in line]
    assert set(sent) < {line["request_id"] for line in requests}
    assert sorted(line["status"] for line in requests) == [200] * (len(sent) + 1) + [401]
    assert list(tmp_path.glob("oceanahead-*")) == []


def test_metrics_name_routes_and_never_paths():
    http = TestClient(create_app(Settings()), base_url="http://localhost")
    for _ in range(3):
        http.post("/predict/current", content=BODY, headers=HEADERS)
    http.get("/sites/secret-place")
    http.request("BREW", "/secret-path")
    text = http.get("/metrics").text
    assert "secret" not in text
    assert "BREW" not in text
    assert {s.labels["result"]: s.value for s in samples(text, "oceanahead_cache_lookups_total")} == {
        "hit": 2,
        "miss": 1,
    }
    counts = {s.labels["route"]: s.value for s in samples(text, "oceanahead_request_seconds_count")}
    assert counts == {"/predict/current": 3, "/sites/{name}": 1, "other": 1}


def test_a_callers_request_id_is_kept_if_it_is_plain(http):
    assert http.get("/health", headers={"X-Request-ID": "job-7"}).headers["X-Request-ID"] == "job-7"
    assert '"' not in http.get("/health", headers={"X-Request-ID": 'a"b'}).headers["X-Request-ID"]


def test_a_failure_and_its_log_line_share_the_requests_id():
    app, lines = create_app(Settings()), []

    def work():
        try:
            raise ValueError("two\nlines \ud800")
        except ValueError:
            lines.append(JsonFormatter().format(logging.makeLogRecord({"levelname": "E", "exc_info": sys.exc_info()})))
            raise

    async def failing(request):
        await service_of(request).off_loop(work)

    app.add_route("/failing", failing)
    response = TestClient(app, base_url="http://localhost", raise_server_exceptions=False).get("/failing")
    assert response.status_code == 500
    assert "\n" not in lines[0]
    assert json.loads(lines[0])["request_id"] == response.headers["X-Request-ID"]


def test_ready_reports_redis(redis_server):
    with TestClient(create_app(Settings(redis_url=redis_server.url)), base_url="http://localhost") as http:
        assert {"status": "ready", "cache": "up"}.items() <= http.get("/ready").json().items()
        redis_server.kill()
        assert {"status": "degraded", "cache": "down"}.items() <= http.get("/ready").json().items()
