"""`os` for the hook path. Most of its import goes to abstract classes that `os.environ` needs.

The stand-in has the system calls, `os.path` and a few helpers. Asking it for anything else imports
the real module, whose contents it then takes on.
"""

from __future__ import annotations

import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ERRORS = (sys.getfilesystemencoding(), sys.getfilesystemencodeerrors())


def stand_in() -> None:
    if "os" in sys.modules:
        return
    light = sys.modules["os"] = type(sys)("os")
    contents = vars(light)

    def from_the_real_one(name: str) -> Any:
        del sys.modules["os"], contents["__getattr__"]
        contents.update(vars(__import__("os")))
        return getattr(light, name)

    contents.update({name: value for name, value in vars(posix).items() if name[:2] != "__"})
    del contents["environ"]
    contents.update(getenv=_getenv, fsencode=_fsencode, fsdecode=_fsdecode, makedirs=_makedirs)
    contents.update(devnull="/dev/null", __getattr__=from_the_real_one)
    contents["path"] = sys.modules["os.path"] = __import__("posixpath")


def _getenv(name: str, default: str | None = None) -> str | None:
    value = posix.environ.get(_fsencode(name))
    return default if value is None else _fsdecode(value)


def _fsencode(path: Any) -> bytes:
    path = posix.fspath(path)
    return path.encode(*_ERRORS) if isinstance(path, str) else bytes(path)


def _fsdecode(path: Any) -> str:
    path = posix.fspath(path)
    return path.decode(*_ERRORS) if isinstance(path, bytes) else str(path)


def _makedirs(name: Any, mode: int = 0o777, exist_ok: bool = False) -> None:
    paths = sys.modules["posixpath"]
    above = paths.dirname(paths.abspath(name))
    if not paths.exists(above):
        _makedirs(above, exist_ok=True)
    try:
        posix.mkdir(name, mode)
    except OSError:
        if not (exist_ok and paths.isdir(name)):
            raise
