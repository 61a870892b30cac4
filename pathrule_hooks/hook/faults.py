"""A hook's own faults: one line on stderr, and the detail in a log of capped size."""

import os
import time
import traceback

from pathrule_hooks import folders
from pathrule_hooks.errors import PathruleError

_MAX_LOG_BYTES = 256 * 1024


def log_path() -> str:
    return f"{folders.current().state}/faults.log"


def report(error: Exception) -> None:
    known = isinstance(error, PathruleError)
    line = " ".join((str(error) if known else f"{type(error).__name__}: {error}").split())[:400]
    # Frames only: no values, no environment.
    frames = "" if known else "".join(traceback.format_tb(error.__traceback__))
    try:
        os.write(2, f"pathrule: {line}\n".encode("utf-8", "replace"))
        os.makedirs(folders.current().state, 0o700, exist_ok=True)
        path = log_path()
        if os.path.exists(path) and os.path.getsize(path) > _MAX_LOG_BYTES:
            os.replace(path, f"{path}.old")
        with open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "wb") as log:
            entry = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {line}\n{frames}"
            log.write(entry.encode("utf-8", "replace"))
    except OSError:
        pass
