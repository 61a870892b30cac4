"""What a tool that we do not know does, as far as its name and its arguments make it plain."""

from __future__ import annotations

import os

from pathrule_hooks.clients.calls import ToolCall, shell_call
from pathrule_hooks.clients.event import CONTEXT_TOOL, READ_TOOL, WRITE_TOOL
from pathrule_hooks.shell.changes import Change
from pathrule_hooks.shell.machine import usable_path

# Arguments' names, in small letters and without `_` or `-`.
_PATH = (
    "path filepath file filename relativepath absolutepath pathinproject targetfile notebookpath"
)
_NEW = (
    "content contents filetext filecontent newcontent newtext newstring newstr newsource "
    "inserttext replacement replace repl codeedit"
)
# These are new text only for a tool whose name says that it writes.
_MAYBE_NEW = "text body data code new"
_OLD = "oldtext oldstring oldstr oldcontent old search find needle"
_SOURCE = "source sourcepath src from oldpath"
_TARGET = "destination destinationpath dest dst target targetpath to newpath"
# With one of these, a path is in some other place than this machine's files.
_ELSEWHERE = frozenset("owner repo repository bucket url host projectid container".split())

# Words of a tool's name.
_WRITES = frozenset("write edit create update replace insert append patch save modify put".split())
_READS = frozenset("read get list search find grep view show query check lint preview".split())
_TALKS = frozenset("comment review issue message".split())
_DELETES = frozenset("delete remove rm unlink trash".split())
_WHOLE = frozenset("file files directory folder dir path".split())
_RUNS = frozenset("shell bash terminal command process exec".split())


def read_call(tool: str, given: dict[str, object], cwd: str) -> ToolCall:
    name, fields = tool.rpartition("__")[2], _by_plain_name(given)
    is_ours = name in (READ_TOOL, CONTEXT_TOOL, WRITE_TOOL)
    if is_ours or fields.get("dryrun") is True or not _ELSEWHERE.isdisjoint(fields):
        return ToolCall(cwd)
    words = _words_of(name)
    if words & _RUNS and (command := _first(fields, "command cmd")):
        folder = usable_path(_first(fields, "cwd workdir directory") or "")
        return shell_call(command, os.path.normpath(os.path.join(cwd, folder)))
    if words & _TALKS or (words & _READS and not words & _WRITES):
        return ToolCall(cwd)
    changes = [change for entry in _entries(fields) for change in _changes(entry, words)]
    return ToolCall(cwd, changes=changes)


def _entries(fields: dict[str, object]) -> list[dict[str, object]]:
    """The call's own arguments, and those of each edit or file that it lists."""
    shared = {key: fields[key] for key in _PATH.split() if key in fields}
    entries = [fields]
    for key in ("edits", "files", "changes", "replacements", "operations", "paths"):
        listed = fields.get(key)
        for entry in listed if isinstance(listed, list) else ():
            if isinstance(entry, dict):
                entries.append(shared | _by_plain_name(entry))
            elif key in ("files", "paths"):
                entries.append({"path": entry})
    return entries


def _changes(fields: dict[str, object], words: set[str]) -> list[Change]:
    path = _path(fields, _PATH)
    source, target = _path(fields, _SOURCE) or path, _path(fields, _TARGET)
    if source and target and words & {"move", "rename", "copy"}:
        gone = [] if "copy" in words else [Change(source, None, None)]
        return [Change(target, "", "", origin=source), *gone]
    if not path:
        return []
    new = _first(fields, f"{_NEW} {_MAYBE_NEW}" if words & _WRITES else _NEW)
    if new is not None:
        appends = bool(words & {"append", "insert"}) or fields.get("mode") == "append"
        old = _first(fields, _OLD) or ("" if appends else None)
        return [Change(path, old, new, everywhere=fields.get("replaceall") is True)]
    if words & _DELETES and (words & _WHOLE or len(words) == 1):
        return [Change(path, None, None)]
    return [Change(path, "", "")] if words & _WRITES and "file" in words else []


def _path(fields: dict[str, object], names: str) -> str:
    path = usable_path(_first(fields, names) or "").removeprefix("file://")
    return "" if "://" in path else os.path.expanduser(path)


def _first(fields: dict[str, object], names: str) -> str | None:
    return next(
        (value for name in names.split() if isinstance(value := fields.get(name), str)), None
    )


def _by_plain_name(given: dict[str, object]) -> dict[str, object]:
    return {key.lower().replace("_", "").replace("-", ""): value for key, value in given.items()}


def _words_of(name: str) -> set[str]:
    spaced = "".join([f" {letter}" if letter.isupper() else letter for letter in name])
    return set(spaced.lower().replace("_", " ").replace("-", " ").split())
