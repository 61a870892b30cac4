"""Opening an index that matches the files, building one first when it must."""

from __future__ import annotations

import os
import time

from pathrule_hooks.fast.locks import Lock
from pathrule_hooks.fast.table import Table
from pathrule_hooks.index.reader import Index, IndexDamaged, index_path, vocabulary_path
from pathrule_hooks.index.scan import Scan
from pathrule_hooks.knowledge.stamps import stamp_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from pathrule_hooks.index.builder import Builder, Progress

    Result = TypeVar("Result")

# A hook waits this long from the start of a build, which publishes what it has in good time.
_HOOK_WAIT = 4.0
_FIRST_PASS = 1.5
_BUILDER_WAIT = 120.0


def with_index(
    scan: Scan, opener: Callable[[Scan], Index], work: Callable[[Index], Result]
) -> Result:
    """Do `work` on the index, and once more on a new one if it turns out to be damaged."""
    index = opener(scan)
    try:
        return work(index)
    except IndexDamaged:
        index.close()
        scan.look_closely()
        try:
            os.unlink(_path(scan))
        except OSError:
            index = _in_memory(scan, "rebuilt:", _FIRST_PASS * 2)
        else:
            index = opener(scan)
        return work(index)
    finally:
        index.close()


def open_complete(scan: Scan, progress: Progress = iter) -> Index:
    """For commands and servers, which can wait. A read-only cache means building in memory."""
    scan.survey()
    signature, lock = _signature(scan), Lock(f"{_path(scan)}.lock")
    index = _open(scan, signature)
    if index is not None:
        return index
    builder = None
    try:
        if lock.acquire(_BUILDER_WAIT):
            index = _open(scan, signature)
            if index is not None:
                return index
            builder = _builder(scan, signature)
            builder.parse(progress=progress)
            builder.publish()
            index = _open(scan, signature)
    except OSError:
        pass
    finally:
        lock.release()
    if index is not None:
        if builder:
            builder.close()
        return index
    builder = builder or _builder(scan, signature)
    builder.parse(progress=progress)
    return builder.in_memory()


def open_promptly(scan: Scan) -> Index:
    """For hooks. A build runs in a child, and one that takes long is left to finish alone."""
    signature = _signature(scan)
    index = _open(scan, signature)
    if index is not None:
        return index
    if scan.look_closely():
        return open_promptly(scan)
    try:
        _build_in_child(scan, signature)
    except OSError:
        return _in_memory(scan, signature, _FIRST_PASS)
    index = _open(scan, None)
    if index is None:
        return _in_memory(scan, signature, 0.0)
    if index.signature != signature:
        index.hide_changed({file.path: file.stamp for file in scan.files()})
    return index


def _build_in_child(scan: Scan, signature: str) -> None:
    """Return once the build is done or has had its time. Raises OSError if none can be saved."""
    from pathrule_hooks.fast.children import finish, start_detached

    lock = Lock(f"{_path(scan)}.lock")
    deadline = scan.started_at + _HOOK_WAIT
    if not lock.try_acquire():
        # The lock file's time is when the running build began, unless it has only just begun.
        time.sleep(0.05)
        deadline = min(deadline, os.stat(lock.path).st_mtime + _HOOK_WAIT)
        if not lock.poll(deadline - time.time()):
            return
    try:
        if _is_built(scan, signature):
            return
        os.utime(lock.path)
        child = start_detached(lambda: _build(scan, signature))
    finally:
        lock.release()  # the child holds it through its own descriptor
    if finish(child, deadline) is False:
        raise OSError("the index could not be saved")


def _build(scan: Scan, signature: str) -> None:
    builder = _builder(scan, signature)
    builder.parse(_FIRST_PASS)
    builder.publish()
    if not builder.is_complete:
        builder.parse()
        builder.publish()


def _in_memory(scan: Scan, signature: str, seconds: float) -> Index:
    builder = _builder(scan, signature)
    builder.parse(seconds)
    index = builder.in_memory()
    index.is_current = builder.is_complete
    return index


def _builder(scan: Scan, signature: str) -> Builder:
    from pathrule_hooks.index.builder import Builder

    return Builder(scan, signature, _path(scan))


def _is_built(scan: Scan, signature: str) -> bool:
    index = _open(scan, signature)
    if index is not None:
        index.close()
    return index is not None


def _open(scan: Scan, signature: str | None) -> Index | None:
    try:
        index = Index(Table(_path(scan)))
    except (IndexDamaged, KeyError, TypeError):
        return None
    if signature in (None, index.signature):
        return index
    index.close()
    return None


def _signature(scan: Scan) -> str:
    return f"{stamp_of(vocabulary_path())}:{scan.signature()}"


def _path(scan: Scan) -> str:
    return index_path(scan.root or "")


def open_if_current(scan: Scan) -> Index | None:
    """For the guard, which never waits. If there is none, a build is started and left alone."""
    signature = _signature(scan)
    if (index := _open(scan, signature)) is not None:
        return index
    if scan.look_closely():
        return open_if_current(scan)
    lock = Lock(f"{_path(scan)}.lock")
    try:
        if lock.try_acquire():
            from pathrule_hooks.fast.children import start_detached

            os.utime(lock.path)
            start_detached(lambda: _build(scan, signature))
    except OSError:
        pass  # the next delivery builds one in memory
    finally:
        lock.release()  # the child holds it through its own descriptor
    return None
