"""Work in a child process, which may outlive the hook that started it."""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_POLL = 0.003


def start_detached(work: Callable[[], None]) -> int:
    child = os.fork()
    if child:
        return child
    status = 1
    try:
        os.setsid()
        # Clients wait for whoever holds the hook's pipes.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        work()
        status = 0
    finally:
        os._exit(status)


def finish(child: int, deadline: float) -> bool | None:
    """Whether the work succeeded, or None if it is still going on at the deadline."""
    while time.time() < deadline:
        finished, status = os.waitpid(child, os.WNOHANG)
        if finished:
            return status == 0
        time.sleep(_POLL)
    return None
