"""Where a request runs, when it stops, what is cached, and parts by name."""

import asyncio
import socket
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from fastapi import FastAPI, Request
from fastapi.testclient import TestClient

from oceanahead.api.bodies import read_upload
from oceanahead.api.executor import BoundedExecutor, receive_from_client
from oceanahead.api.predict import answer
from oceanahead.api.problems import handle_errors
from oceanahead.api.query import Query
from oceanahead.api.service import Service
from oceanahead.ocean import clock
from oceanahead.ocean.job import checkpoint
from oceanahead.ocean.limits import check_decoded_size
from oceanahead.read.options import ReadOptions
from oceanahead.settings import Settings
from oceanahead.write.currents.formats import CURRENT_FORMATS
from tests.support import EXAMPLES


@pytest.fixture
def toy(monkeypatch):
    """A route whose work is `toy.work(upload, options)`, and which notes the thread that finished it."""
    monkeypatch.setattr("oceanahead.api.predict._QUICK_SECONDS", 1000)
    app, service, query = FastAPI(), Service(Settings()), Query(ReadOptions, CURRENT_FORMATS)
    toy = SimpleNamespace(work=lambda upload, options: None, threads=[])
    handle_errors(app)

    @app.post("/")
    async def route(request: Request):
        options, chosen = query(request)
        upload = await read_upload(request, "wind", "options")

        def work():
            result = toy.work(upload, options)
            toy.threads.append("thread" if threading.current_thread().name.startswith("heavy") else "loop")
            return ascii(result).encode()

        return await answer(service, work, upload, options, None, chosen)

    with TestClient(app) as http:
        toy.post = lambda **arguments: http.post("/", **arguments)
        yield toy


def test_a_small_body_runs_on_the_loop_only_after_a_quick_one_and_while_it_asks_for_little(toy, monkeypatch):
    toy.work = lambda upload, _: check_decoded_size(float(upload.files[0].read_bytes()), "", "")
    for values in (1e1, 2e1, 1e7, 3e1):
        toy.post(content=f"{values:.0e}", headers={"Content-Type": "application/json"}).raise_for_status()
    monkeypatch.setattr("oceanahead.api.predict._QUICK_SECONDS", -1)
    for values in (4e1, 5e1):
        toy.post(content=f"{values:.0e}", headers={"Content-Type": "application/json"}).raise_for_status()
    assert toy.threads == ["thread", "loop", "thread", "loop", "loop", "thread"]


def test_the_cache_tells_parts_apart_by_name_and_content(toy):
    uploads = [{"files": b"a"}, {"wind": b"a"}, {"files": b"a", "wind": b"b"}, {"files": b"a", "wind": b"c"}]
    for expected in ("miss", "hit"):
        named = ({name: ("same.nc", content) for name, content in parts.items()} for parts in uploads)
        assert {toy.post(files=parts).headers["X-Cache"] for parts in named} == {expected}


@pytest.mark.parametrize(("time", "second"), [("2020-01-01", "hit"), ("2199-01-01", "miss")])
def test_an_answer_that_the_clock_can_change_is_not_cached(toy, time, second):
    toy.work = lambda *_: clock.is_past(np.datetime64(time))
    assert [toy.post(json={}).headers["X-Cache"] for _ in range(2)] == ["miss", second]


def test_now_in_a_query_is_read_anew_each_time(toy, monkeypatch):
    toy.work = lambda _, options: options.since.year
    for year in (2030, 2031):
        monkeypatch.setattr(clock, "now", lambda year=year: np.datetime64(f"{year}-01-01", "s"))
        assert toy.post(json={}, params={"since": "NOW"}).json() == year


def test_options_may_come_as_a_json_part_but_not_twice(toy):
    toy.work = lambda upload, _: upload.options({"speed": "1"})
    assert toy.post(files={"options": (None, '{"radius": 2}')}).text == "{'speed': '1', 'radius': 2}"
    for parts, code in (
        ({"options": (None, '{"speed": 2}')}, "bad_option"),
        ({"options": ("o.json", "[]")}, "bad_value"),
        ({"wind": (None, "wind.nc")}, "bad_multipart"),
        ({"winds": ("wind.nc", b"a")}, "bad_multipart"),
    ):
        assert toy.post(files=parts).json()["code"] == code


def test_work_stops_or_never_starts_once_its_client_has_left():
    begun = threading.Event()

    def endless():
        begun.set()
        for _ in range(6000):
            checkpoint()
            threading.Event().wait(0.01)

    async def leave():
        await asyncio.to_thread(begun.wait, 60)
        return {"type": "http.disconnect"}

    async def crowd():
        executor, ran = BoundedExecutor("test", 1), []
        receive_from_client.set(leave)
        jobs = executor.run(endless), executor.run(lambda: ran.append(endless()))
        outcomes = await asyncio.gather(*jobs, return_exceptions=True)
        assert ([outcome.code for outcome in outcomes], ran) == (["client_left"] * 2, [])

    asyncio.run(crowd())


@pytest.mark.parametrize("in_one_piece", [True, False])
def test_an_offer_of_http_2_is_declined_and_the_body_is_read(server, in_one_piece):
    body = (EXAMPLES / "profiles.json").read_bytes()
    head = (
        "POST /predict/ssp?depth_step=1000 HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade, HTTP2-Settings\r\n"
        "Upgrade: h2c\r\nHTTP2-Settings: AAMAAABkAAQCAAAAAAIAAAAA\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(body)}\r\n" + ("\r\n" if in_one_piece else "Expect: 100-continue\r\n\r\n")
    ).encode()
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as link, link.makefile("rb") as answers:
        link.sendall(head + body if in_one_piece else head)
        if not in_one_piece:
            assert answers.readline() + answers.readline() == b"HTTP/1.1 100 Continue\r\n\r\n"
            link.sendall(body)
        link.sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        both = answers.read()
    assert both.count(b"HTTP/1.1 200") == 2
    assert b"sound_speed" in both
