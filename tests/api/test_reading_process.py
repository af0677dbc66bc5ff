"""The process that reads uploads."""

import os
import signal

import psutil

from oceanahead.read import isolation
from oceanahead.read.source import Source
from tests.support import wait_until


def noisy(sources):
    os.write(1, b"A library says something.\n")
    return os.getpid(), os.environ.get("OCEANAHEAD_API_KEYS")


def test_it_is_kept_for_the_next_upload_knows_no_key_and_is_replaced_if_killed(monkeypatch):
    monkeypatch.setenv("OCEANAHEAD_API_KEYS", "secret")
    monkeypatch.setattr(isolation, "_idle", {})
    first, key = isolation.isolated(noisy, [])
    assert key is None
    assert isolation.isolated(noisy, []) == (first, None)
    os.kill(first, signal.SIGKILL)
    wait_until(lambda: psutil.Process(first).status() == psutil.STATUS_ZOMBIE)

    monkeypatch.setattr(isolation, "_IDLE_SECONDS", 0.2)
    second, _ = isolation.isolated(noisy, [])
    assert second != first
    wait_until(lambda: not psutil.pid_exists(second))


def test_only_long_text_is_read_in_it():
    short, long = (Source("rows.csv", b"1,2\n" * rows) for rows in (1000, 5_000_000))
    assert isolation.guarded(noisy, [short])[0] == os.getpid()
    assert isolation.guarded(noisy, [long])[0] != os.getpid()
