"""Editing a client's settings so that all that is not ours survives."""

import codecs
import copy
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson
import tomlkit
from tomlkit.exceptions import TOMLKitError

from pathrule_hooks.errors import PathruleError

Settings = dict[str, Any]

# Every command of ours runs from this folder, wherever the user's data lives.
LAUNCHERS = "pathrule/launchers"
SERVER_NAME = "pathrule"
HOOK_SECONDS = 15
_UNTOUCHED = "Nothing was changed. Fix the file and run the command again."


@dataclass(frozen=True)
class Wiring:
    """What gets registered: a shell command for each event, and the MCP server's arguments."""

    hook_command: Callable[[str], str]
    server: list[str]
    read_tools: list[str]


@dataclass
class SettingsFile:
    """A JSON or TOML file, parsed so that it can be written back in its own style."""

    path: Path
    data: bytes | None
    values: Settings = field(init=False)

    @classmethod
    def read(cls, path: Path) -> "SettingsFile":
        try:
            return cls(path, path.read_bytes())
        except FileNotFoundError:
            return cls(path, None)
        except OSError as error:
            raise PathruleError(f"{path} cannot be read ({error.strerror})", _UNTOUCHED) from None

    def __post_init__(self) -> None:
        text = (self.data or b"").removeprefix(codecs.BOM_UTF8)
        try:
            if self.path.suffix == ".toml":
                self.values = tomlkit.parse(text.decode())
            else:
                self.values = orjson.loads(text) if text.strip() else {}
        except (ValueError, TOMLKitError) as error:
            raise PathruleError(f"{self.path} does not parse: {error}", _UNTOUCHED) from None
        if not isinstance(self.values, dict):
            raise PathruleError(f"{self.path} does not hold a JSON object", _UNTOUCHED)
        self._as_read = self.plain()

    def plain(self) -> Settings:
        is_toml = isinstance(self.values, tomlkit.TOMLDocument)
        return self.values.unwrap() if is_toml else copy.deepcopy(self.values)  # type: ignore[attr-defined]

    @property
    def is_changed(self) -> bool:
        return self.plain() != self._as_read

    def encode(self) -> bytes:
        old = self.data or b""
        if self.path.suffix == ".toml":
            new = tomlkit.dumps(self.values).encode()
        else:
            new = orjson.dumps(self.values, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
            if indent := re.search(rb'\n([ \t]+)"', old):
                new = re.sub(rb"(?m)^(?:  )+", lambda m: indent[1] * (len(m[0]) // 2), new)
        if b"\r\n" in old:
            new = re.sub(rb"\r?\n", b"\r\n", new)
        return codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8) + new

    def part(self, *keys: str, empty: Any) -> Any:
        """The table or list at these keys, made if it is missing."""
        found: Any = self.values
        for position, key in enumerate(keys, 1):
            wanted = empty if position == len(keys) else {}
            if key not in found:
                found[key] = wanted
            found = found[key]
            if not isinstance(found, list if isinstance(wanted, list) else dict):
                raise PathruleError(f"`{key}` in {self.path} has the wrong type", _UNTOUCHED)
        return found

    def peek(self, *keys: str) -> Any:
        found: Any = self.values
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def prune(self, original: "SettingsFile", *keys: str) -> None:
        """Remove the containers on this path that are empty and were not there before us."""
        for depth in range(len(keys), 0, -1):
            if self.peek(*keys[:depth]) in ({}, []) and original.peek(*keys[:depth]) is None:
                del self.peek(*keys[: depth - 1])[keys[depth - 1]]


def folder_from(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def is_ours(entry: object) -> bool:
    return isinstance(entry, dict) and f"/{LAUNCHERS}/" in str(entry.get("command"))


def our_hooks(file: SettingsFile, event: str) -> list[tuple[int, int, Settings]]:
    """The group, the place in it and the definition of each hook of ours for an event."""
    return [found for found in _hooks(file, event) if is_ours(found[2])]


def add_hooks(file: SettingsFile, matchers: Mapping[str, str], wiring: Wiring) -> None:
    """Append, or update in place: Codex trusts a hook by its position."""
    for event, matcher in matchers.items():
        groups = file.part("hooks", event, empty=[])
        hook = {"type": "command", "command": wiring.hook_command(event), "timeout": HOOK_SECONDS}
        placed = our_hooks(file, event)
        if not placed:
            groups.append({**({"matcher": matcher} if matcher else {}), "hooks": [hook]})
            continue
        group, _, existing = placed[0]
        existing.update(hook)
        if matcher and len(groups[group]["hooks"]) == 1:
            groups[group]["matcher"] = matcher


def remove_hooks(file: SettingsFile, original: SettingsFile) -> list[str]:
    """Take ours out. Returns the events where another tool's hook has moved as a result."""
    shifted = []
    for event in list(file.peek("hooks") or ()):
        before = [(group, at) for group, at, hook in _hooks(file, event) if not is_ours(hook)]
        placed, groups = our_hooks(file, event), file.peek("hooks", event)
        for group, at, _ in reversed(placed):
            del groups[group]["hooks"][at]
            if not groups[group]["hooks"]:
                del groups[group]
        if before != [(group, at) for group, at, _ in _hooks(file, event)]:
            shifted.append(event)
        if placed:
            file.prune(original, "hooks", event)
    return shifted


def add_server(file: SettingsFile, table: str, entry: Settings) -> str | None:
    """Register the MCP server, or say why another one of that name was left alone."""
    existing = file.peek(table, SERVER_NAME)
    if existing is not None and not is_ours(existing):
        return f"{file.path} has another MCP server named {SERVER_NAME}, which was left as it is."
    if existing is None:
        file.part(table, empty={})[SERVER_NAME] = entry
    else:
        existing.update({key: value for key, value in entry.items() if existing.get(key) != value})
    return None


def remove_server(file: SettingsFile, original: SettingsFile, table: str) -> None:
    if is_ours(file.peek(table, SERVER_NAME)):
        del file.values[table][SERVER_NAME]
        if table in file.values:
            file.prune(original, table)


def _hooks(file: SettingsFile, event: str) -> list[tuple[int, int, Settings]]:
    groups = file.peek("hooks", event)
    return [
        (position, at, hook)
        for position, group in enumerate(groups if isinstance(groups, list) else ())
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for at, hook in enumerate(group["hooks"])
    ]
