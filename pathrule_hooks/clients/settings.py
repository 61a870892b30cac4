"""Our entries in a client's settings: adding, finding and removing exactly those."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pathrule_hooks.clients.event import SERVER_NAME
from pathrule_hooks.clients.settings_file import Settings, SettingsFile

# Every command of ours runs from this folder, wherever the user's data lives.
LAUNCHERS = "pathrule/launchers"
HOOK_SECONDS = 15


@dataclass(frozen=True)
class Wiring:
    """What gets registered: a shell command for each event, and the MCP server's arguments."""

    hook_command: Callable[[str], str]
    server: list[str]
    read_tools: list[str]


def folder_from(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def snake_case(event: str) -> str:
    """An event's name as our scripts and Codex's trust keys spell it."""
    return re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()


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
