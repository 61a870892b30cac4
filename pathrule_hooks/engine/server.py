"""The engine's main loop: accept hooks until there is a reason to end."""

import gc
import os
import signal
import socket
import sys
import time
from contextlib import chdir, suppress
from functools import partial

from pathrule_hooks.engine import control, installation
from pathrule_hooks.engine.connection import HookGone, greet, receive_request, send_response
from pathrule_hooks.engine.preload import preload
from pathrule_hooks.engine.warm_up import warm_up
from pathrule_hooks.engine.workers import Workers
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.guard.rule_files import RulebookCache
from pathrule_hooks.hook import faults
from pathrule_hooks.hook.caches import Caches
from pathrule_hooks.hook.handler import handle
from pathrule_hooks.index.cache import IndexCache
from pathrule_hooks.knowledge.config import load_user_config

# How often the engine looks for a reason to end.
_TICK_SECONDS = 1.0
_LAST_REQUESTS_SECONDS = 2.0
_IDLE_WORKSPACE_SECONDS = 600.0
# After each system call, a request waits this long for a busy thread to give up the GIL. With
# Python's 5 ms, one session's slow event would add a second to another's.
_SWITCH_SECONDS = 0.0002
# By default the garbage collector walks a large index again and again while it is updated.
_ALLOCATIONS_PER_COLLECTION = 50_000


def main(installation_version: str) -> None:
    """Serve hooks, and then end this process and all its children."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    try:
        Engine(installation_version).run(first_workspace=sys.stdin.buffer.read())
    except Exception as error:
        if control.folder().exists():  # or the log would bring a deleted home back
            faults.report(error)
    finally:
        # The engine leads its own process group. It has nothing to save, and a thread or a run
        # of git that is stuck must not outlive it.
        os.killpg(os.getpid(), signal.SIGKILL)


class Engine:
    """Answers hooks from caches that stay warm."""

    def __init__(self, installation_version: str) -> None:
        self._installation_version = installation_version
        self._sources = installation.source_files()
        self._sources_version = installation.version_of(self._sources)
        self._idle_seconds = load_user_config().engine_idle_seconds
        self._last_request = time.monotonic()
        self._workers = Workers()
        self._caches = Caches(IndexCache(self._workers.schedule), RulebookCache())
        self._listener = _listen()

    def run(self, first_workspace: bytes) -> None:
        """Serve until there is a reason to end, and then let the last requests finish."""
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        self._workers.schedule(partial(preload, self._workers.schedule))
        self._workers.schedule(partial(warm_up, self._caches.indexes, first_workspace))
        try:
            while self._accept_for(_TICK_SECONDS) and not self._should_end():
                if self._workers.is_stuck():
                    raise PathruleError("the engine was stuck, and has ended")
                self._workers.schedule(self._drop_idle_workspaces)
        finally:
            self._listener.close()
            if _is_registered():
                (control.folder() / control.SOCKET).unlink(missing_ok=True)
            self._workers.wait_for_requests(_LAST_REQUESTS_SECONDS)

    def _accept_for(self, seconds: float) -> bool:
        """Accept hooks for a while. Return False, and answer no more, if the engine is outdated."""
        deadline = time.monotonic() + seconds
        while (remaining := deadline - time.monotonic()) > 0:
            self._listener.settimeout(remaining)
            try:
                hook, _ = self._listener.accept()
            except (TimeoutError, ConnectionAbortedError):
                continue
            # The hook writes its request while the engine looks at its files and starts a thread.
            if not greet(hook):
                hook.close()
                continue
            if self._is_outdated():
                hook.close()
                return False
            self._workers.serve(partial(self._answer, hook))
        return True

    def _answer(self, hook: socket.socket) -> None:
        with hook, suppress(HookGone):
            if request := receive_request(hook):
                self._last_request = time.monotonic()
                with handle(request, self._caches) as response:
                    send_response(hook, response)

    def _should_end(self) -> bool:
        is_idle = time.monotonic() - self._last_request > self._idle_seconds
        return (
            (is_idle and not self._workers.is_serving())
            or not (_is_registered() and (control.folder() / control.SOCKET).exists())
            or self._is_outdated()
            or installation.version_of(self._sources) != self._sources_version
        )

    def _is_outdated(self) -> bool:
        return installation.installation_version() != self._installation_version

    def _drop_idle_workspaces(self) -> None:
        self._caches.indexes.drop_idle(_IDLE_WORKSPACE_SECONDS)
        self._caches.rulebooks.drop_idle(_IDLE_WORKSPACE_SECONDS)


def _listen() -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    with chdir(control.folder()):  # a socket's whole path may have only about 100 bytes
        listener.bind(control.SOCKET)
    listener.listen()
    (control.folder() / control.STARTING).unlink(missing_ok=True)
    return listener


def _is_registered() -> bool:
    """Return whether the lock file names this engine. If it was deleted, another may have begun."""
    return control.running_pid() == os.getpid()
