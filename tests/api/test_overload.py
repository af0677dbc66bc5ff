"""The bounds on queues and on bytes in transit, against a real server with little room."""

import asyncio
import socket
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
import uvicorn
from fastapi import FastAPI, Request, Response

from oceanahead import Client
from oceanahead.api import admission, connections
from oceanahead.api.bodies import read_body
from oceanahead.api.executor import BoundedExecutor, overloaded
from oceanahead.api.problems import handle_errors
from oceanahead.errors import Unavailable
from oceanahead.ocean.limits import MIB
from tests.support import EXAMPLES, free_port, wait_until


@pytest.fixture
def cramped(request, monkeypatch):
    """Room for 40 MiB. No transfer counts as slow until the test says so."""
    monkeypatch.setattr(admission, "_GRACE_SECONDS", 1000)
    app, refused = FastAPI(), []
    handle_errors(app)

    @app.post("/")
    async def echo(request: Request, answer: int = 0):
        await read_body(request)
        return Response(bytes(answer))

    @app.api_route("/sites/{rest:path}", methods=["GET", "DELETE"])
    async def busy_at_first(request: Request):
        if request.method not in refused:
            refused.append(request.method)
            raise overloaded()
        return {"name": "a"}

    admitted, port = admission.Admission(app, 40 * MIB, getattr(request, "param", 1000)), free_port()
    server = uvicorn.Server(
        uvicorn.Config(admitted, port=port, log_config=None, ws="none", loop="asyncio", http=connections.Connection)
    )
    (thread := threading.Thread(target=server.run)).start()
    wait_until(lambda: server.started)
    with ExitStack() as stack:

        def connect():
            return stack.enter_context(socket.create_connection(("127.0.0.1", port), timeout=60))

        def begin(announced, sent, answer=0):
            connection = connect()
            head = f"POST /?answer={answer} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {announced}\r\n\r\n"
            connection.sendall(head.encode() + bytes(sent))
            return connection

        http = stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60))
        yield SimpleNamespace(http=http, connect=connect, begin=begin, room=admitted._budget)
    server.should_exit = True
    thread.join()
    assert (admitted._budget.held, admitted._budget.waiting) == (0, {})


def test_uploads_that_announce_much_and_stall_lock_nobody_out(cramped):
    for _ in range(100):
        cramped.begin(30 * MIB, 10)
    wait_until(lambda: cramped.room.held == 1000)
    assert cramped.http.post("/", content=bytes(30 * MIB)).status_code == 200


def test_the_beginnings_of_large_uploads_cannot_use_up_the_reserve_for_small_ones(cramped, monkeypatch):
    monkeypatch.setattr(admission, "_RESERVE_BYTES", MIB)
    early = [cramped.begin(30 * MIB, 10) for _ in range(2)]
    wait_until(lambda: cramped.room.held == 20)
    cramped.begin(40 * MIB - 20, 40 * MIB - 21)
    wait_until(lambda: cramped.room.held == 40 * MIB - 1)
    for upload in early:
        upload.sendall(bytes(MIB // 2 - 10))
        assert upload.recv(12) == b"HTTP/1.1 503"
    assert cramped.http.post("/", content=bytes(MIB // 2)).status_code == 200


def test_when_room_runs_out_large_bodies_get_503_and_small_ones_go_on(cramped):
    upload = cramped.begin(40 * MIB, 40 * MIB - 1)
    wait_until(lambda: cramped.room.held == 40 * MIB - 1)
    for body in (bytes(2 * MIB), iter([bytes(MIB)] * 2)):
        response = cramped.http.post("/", content=body)
        assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
    assert cramped.http.post("/", content=b"small").status_code == 200
    upload.sendall(b".")
    assert upload.recv(100).startswith(b"HTTP/1.1 200")


def test_a_slow_upload_loses_its_room_to_one_that_needs_it(cramped, monkeypatch):
    upload = cramped.begin(40 * MIB, 39 * MIB)
    wait_until(lambda: cramped.room.held == 39 * MIB)
    monkeypatch.setattr(admission, "_GRACE_SECONDS", -1000)
    assert cramped.http.post("/", content=bytes(2 * MIB)).status_code == 200
    assert upload.recv(100).startswith(b"HTTP/1.1 503")


def test_an_answer_that_nobody_reads_holds_room_until_it_is_needed(cramped, monkeypatch):
    cramped.begin(1, 1, answer=39 * MIB)
    wait_until(lambda: cramped.room.held == 39 * MIB)
    assert cramped.http.post(f"/?answer={3 * MIB}", content=b".").status_code == 503
    monkeypatch.setattr(admission, "_GRACE_SECONDS", -1000)
    assert cramped.http.post(f"/?answer={3 * MIB + 1}", content=b".").content == bytes(3 * MIB + 1)


@pytest.mark.parametrize("cramped", [0.2], indirect=True)
def test_a_stalled_upload_is_ended(cramped):
    assert cramped.begin(100, 10).recv(100).startswith(b"HTTP/1.1 503")


@pytest.mark.parametrize("sent", [b"", b"POST / HTTP/1.1\r\nHost: loc"])
def test_a_connection_that_never_finishes_its_headers_is_closed(cramped, monkeypatch, sent):
    monkeypatch.setattr(connections, "_SILENT_SECONDS", 0.2)
    (connection := cramped.connect()).sendall(sent)
    assert connection.recv(100) == b""


@pytest.mark.parametrize(("size", "status"), [(41 * MIB, b"503"), (1, b"200")])
def test_a_client_that_asks_to_close_still_sees_an_early_refusal(cramped, size, status):
    head = f"POST / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: {size}\r\n\r\n"
    (connection := cramped.connect()).sendall(head.encode() + bytes(size))
    with connection.makefile("rb") as answer:
        assert answer.read().split()[1] == status


def test_endless_headers_are_refused(cramped):
    (connection := cramped.connect()).sendall(b"POST / HTTP/1.1\r\nCookie: " + b"a" * 64 * 1024)
    assert connection.recv(100).startswith(b"HTTP/1.1 400")


def test_the_client_waits_out_a_503_but_never_deletes_twice(cramped):
    with Client(str(cramped.http.base_url)) as client:
        assert client.site("a") == {"name": "a"}
        with pytest.raises(Unavailable):
            client.delete_site("a")


def test_a_queue_is_bounded_in_length_and_in_waiting_time():
    async def crowd():
        executor, begun, release = (
            BoundedExecutor("test", 1, most_jobs=2, longest_wait=0.1),
            threading.Event(),
            threading.Event(),
        )
        running = asyncio.create_task(executor.run(lambda: begun.set() or release.wait(60)))
        await asyncio.sleep(0)
        begun.wait(60)
        waiting, beyond = (asyncio.create_task(executor.run(pytest.fail)) for _ in range(2))
        await asyncio.sleep(0)
        assert (waiting.done(), beyond.done()) == (False, True)
        outcomes = await asyncio.gather(waiting, beyond, return_exceptions=True)
        release.set()
        assert [outcome.code for outcome in outcomes] == ["overloaded"] * 2
        assert (await running, await executor.run(int)) == (True, 0)

    asyncio.run(crowd())


def test_two_hundred_clients_at_once_are_all_served(server):
    files = {"files": ("currents.json", (EXAMPLES / "currents.json").read_bytes())}  # Multipart always queues.

    async def crowd():
        async with httpx.AsyncClient(limits=httpx.Limits(max_keepalive_connections=0), timeout=120) as http:
            posts = (http.post(f"{server.url}/predict/current", files=files) for _ in range(200))
            return {response.status_code for response in await asyncio.gather(*posts)}

    assert asyncio.run(crowd()) == {200}
