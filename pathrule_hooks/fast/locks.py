"""File locks. A bare `flock` comes first, and filelock is imported only to wait."""

from __future__ import annotations

import fcntl
import os
import time

from pathrule_hooks.errors import PathruleError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from filelock import BaseFileLock

# Most holders are done sooner than filelock can be imported.
_BRIEF_WAIT = 0.1
_POLL = 0.004
_WRITER_WAIT = 30.0


class Lock:
    """An exclusive lock, which the system frees when its holder dies."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._descriptor: int | None = None
        self._waiter: BaseFileLock | None = None

    def try_acquire(self) -> bool:
        flags = os.O_RDWR | os.O_CREAT
        try:
            descriptor = os.open(self.path, flags, 0o600)
        except FileNotFoundError:
            os.makedirs(os.path.dirname(self.path), 0o700, exist_ok=True)
            descriptor = os.open(self.path, flags, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return False
        self._descriptor = descriptor
        return True

    def poll(self, seconds: float) -> bool:
        """Keep trying for a while, without filelock."""
        deadline = time.monotonic() + seconds
        while not self.try_acquire():
            if time.monotonic() >= deadline:
                return False
            time.sleep(_POLL)
        return True

    def acquire(self, seconds: float) -> bool:
        """Wait for the lock, and say whether it came. Raises OSError if it cannot exist."""
        if self.poll(_BRIEF_WAIT):
            return True
        import filelock

        waiter = filelock.FileLock(self.path, mode=0o600)
        try:
            waiter.acquire(timeout=max(seconds - _BRIEF_WAIT, 0), poll_interval=_POLL)
        except filelock.Timeout:
            return False
        self._waiter = waiter
        return True

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
        if self._waiter is not None:
            self._waiter.release()
        self._descriptor = self._waiter = None

    def __enter__(self) -> None:
        if not self.acquire(_WRITER_WAIT):
            raise PathruleError(f"{self.path} is held by another process", "Try again shortly.")

    def __exit__(self, *_error: object) -> None:
        self.release()
