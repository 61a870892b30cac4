"""A client's settings file, read and written back in its own style."""

import codecs
import contextlib
import copy
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from pathrule_hooks import json_text
from pathrule_hooks.errors import PathruleError

Settings = dict[str, Any]

_UNTOUCHED = "Nothing was changed. Fix the file and run the command again."


@dataclass
class SettingsFile:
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
        self._is_toml = self.path.suffix == ".toml"
        try:
            self.values = tomlkit.parse(text.decode()) if self._is_toml else _load_json(text)
        except (ValueError, TOMLKitError) as error:
            raise PathruleError(f"{self.path} does not parse: {error}", _UNTOUCHED) from None
        if not isinstance(self.values, dict):
            raise PathruleError(f"{self.path} does not hold a JSON object", _UNTOUCHED)
        self._as_read = self.plain()
        self.has_mark = self._had_mark = text != (self.data or b"")

    def plain(self) -> Settings:
        values = self.values
        return (
            values.unwrap() if isinstance(values, tomlkit.TOMLDocument) else copy.deepcopy(values)
        )

    @property
    def is_changed(self) -> bool:
        return self.plain() != self._as_read or self.has_mark != self._had_mark

    def encode(self) -> bytes:
        old = (self.data or b"").removeprefix(codecs.BOM_UTF8)
        if self._is_toml:
            new = self._encode_toml(old.decode()).encode()
        else:
            new = json_text.dumps(self.values, is_indented=True) + b"\n"
            if indent := re.search(rb'\n([ \t]+)"', old):
                new = re.sub(rb"(?m)^(?:  )+", lambda m: indent[1] * (len(m[0]) // 2), new)
        if b"\r\n" in old:
            new = re.sub(rb"\r?\n", b"\r\n", new)
        return codecs.BOM_UTF8 * self.has_mark + new

    def _encode_toml(self, old: str) -> str:
        """Beside dotted keys, tomlkit can put a new table where it swallows the lines below."""
        wanted = self.plain()
        added = {
            key: {name: entry for name, entry in table.items() if name not in self._as_read[key]}
            for key, table in wanted.items()
            if isinstance(table, dict) and table != self._as_read.get(key, table)
        }
        for text in (tomlkit.dumps(self.values), f"{old}\n{tomlkit.dumps(added)}"):
            with contextlib.suppress(tomllib.TOMLDecodeError):
                if _without_empty(tomllib.loads(text)) == _without_empty(wanted):
                    return text
        raise PathruleError(
            f"{self.path} cannot be edited without changing other settings",
            "Write its MCP servers as [mcp_servers.NAME] tables.",
        )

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


def _load_json(text: bytes) -> Any:
    return json_text.loads(text) if text.strip() else {}


def _without_empty(table: Settings) -> Settings:
    return {key: value for key, value in table.items() if value != {}}
