"""The engine's threads and its end of a connection, inside the test's own process."""

import marshal
import os
import socket
import threading

import pytest

from pathrule_hooks.engine import connection, workers
from pathrule_hooks.environment import Environment
from pathrule_hooks.hook.request import Response
from tests.sandbox import wait_until


@pytest.fixture
def busy():
    """Workers with a request under way, and the event that ends it."""
    pool, end = workers.Workers(), threading.Event()
    pool.serve(end.wait)
    yield pool, end
    end.set()


def test_a_job_waits_for_the_requests(busy, monkeypatch):
    monkeypatch.setattr(workers, "_YIELD_SECONDS", 60)
    (pool, end), done = busy, threading.Event()
    pool.schedule(done.set)
    assert not done.wait(0.05)
    end.set()
    assert done.wait(30)


def test_requests_cannot_starve_a_job(busy):
    done = threading.Event()
    busy[0].schedule(done.set)
    assert done.wait(30)


def test_a_jobs_fault_is_logged_and_stops_no_other(in_process):
    pool, done = workers.Workers(), threading.Event()
    pool.schedule(lambda: 1 / 0)
    pool.schedule(done.set)
    assert done.wait(30)
    assert "ZeroDivisionError" in (in_process.sandbox.state / "faults.log").read_text()


def test_a_request_that_outlasts_its_limit_counts_as_stuck(busy, monkeypatch):
    pool, end = busy
    assert not pool.is_stuck()
    monkeypatch.setattr(workers, "_STUCK_REQUEST_SECONDS", 0)
    pool.serve(end.wait)
    assert pool.is_stuck()
    end.set()
    wait_until(lambda: not pool.is_serving() and not pool.is_stuck())


@pytest.fixture
def ends():
    engine, hook = socket.socketpair()
    with engine, hook:
        yield engine, hook


@pytest.mark.parametrize("stranger", [None, "another user", "another file system"])
def test_only_the_users_own_hooks_are_answered(ends, tmp_path, monkeypatch, stranger):
    folder = os.stat("/" if stranger == "another file system" else tmp_path)
    if stranger == "another user":
        other = os.geteuid() + 1
        monkeypatch.setattr(os, "geteuid", lambda: other)
    sent = {"payload": b"{}", "event": "Stop", "arguments": [], "variables": {b"HOME": b"/\xff"}}
    sent |= {"cwd": str(tmp_path), "cwd_identity": (folder.st_dev, folder.st_ino)}
    ends[1].sendall(marshal.dumps(sent | {"parent_pid": 7, "is_terminal": False}))
    request = connection.receive_request(ends[0]) if connection.greet(ends[0]) else None
    if stranger:
        assert request is None
    else:
        assert request.environment == Environment({"HOME": "/\udcff"}, str(tmp_path), 7)


def test_a_response_that_the_hook_does_not_acknowledge_raises(ends):
    ends[1].shutdown(socket.SHUT_WR)
    with pytest.raises(connection.HookGone):
        connection.send_response(ends[0], Response(b"text"))
