"""SQLite for the hook path, without most of the cost of importing it.

`sqlite3` adds only date adapters to its C module, and imports `datetime` for them. The C module
in turn imports `functools`, and with it `collections`, to cache statements. A hook runs each
statement about once, so a stand-in that caches nothing is there for that one import.
"""

import sys


class _WithoutCache:
    @staticmethod
    def lru_cache(_size: int) -> object:
        return lambda prepare: prepare


if "functools" not in sys.modules:
    sys.modules["functools"] = _WithoutCache  # type: ignore[assignment]
    try:
        import _sqlite3  # noqa: F401
    except (ImportError, AttributeError, TypeError):
        pass  # this Python wants more of functools, and gets the real one below
    finally:
        del sys.modules["functools"]

try:
    from _sqlite3 import Error, connect
except ImportError:
    from sqlite3 import Error, connect

__all__ = ["Error", "connect"]
