"""Codex's payloads."""

from __future__ import annotations

import os

from pathrule_hooks.clients.event import CODEX, TOOL_EVENTS, Change, Event, text_at, usable_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.fast.json import Json

_ADD, _UPDATE, _DELETE, _MOVE = "Add File", "Update File", "Delete File", "Move to"


def read_event(payload: Json) -> Event:
    event = Event(CODEX, payload)
    event.turn = text_at(payload, "turn_id")
    command = text_at(payload.get("tool_input"), "command")
    tool = text_at(payload, "tool_name")
    if tool == "Bash":
        event.command = command
        event.changes = _patches_in_shell(command, event.cwd) if "*** End Patch" in command else []
    elif tool == "apply_patch":
        event.changes = read_patch(command)
    if event.name in TOOL_EVENTS and os.path.isabs(text_at(payload, "cwd")):
        event.start = usable_path(text_at(payload, "workspace_cwd")) or _own_folder_above(event.cwd)
    return event


def read_patch(patch: str) -> list[Change]:
    """A change for every file of an `apply_patch`. A move is a deletion and a change."""
    changes: list[Change] = []
    sections: list[tuple[str, str, list[str]]] = []
    for line in patch.split("\n"):
        action = _action_in(line, sections[-1][0] if sections else "")
        if action:
            sections.append((action, usable_path(line.partition(": ")[2].strip()), []))
        elif sections and not line.startswith(("@@", "***")):
            sections[-1][2].append(line)
    for at, (action, path, lines) in enumerate(sections):
        is_moved = at + 1 < len(sections) and sections[at + 1][0] == _MOVE
        old = "\n".join([line[1:] for line in lines if line[:1] != "+"])
        new = "\n".join([line[1:] for line in lines if line[:1] != "-"])
        if action == _DELETE or is_moved:
            changes.append(Change(path, None, None))
        else:
            changes.append(Change(path, None if action == _ADD else old, new))
            changes[-1].origin = sections[at - 1][1] if action == _MOVE else ""
    return changes


def _patches_in_shell(script: str, cwd: str) -> list[Change]:
    from pathrule_hooks.shell.script import parse

    changes = []
    for command in parse(script, cwd):
        if command.program == "apply_patch":
            for change in read_patch(command.heredoc or command.words[-1]):
                change.path = os.path.join(command.folder, change.path)
                change.origin = change.origin and os.path.join(command.folder, change.origin)
                changes.append(change)
    return changes


def _action_in(line: str, current: str) -> str:
    # Codex forgives an indented header, except inside an update, where it is a context line.
    header = line if current in (_UPDATE, _MOVE) else line.lstrip()
    if not header.startswith("*** "):
        return ""
    action = header[4:].partition(": ")[0]
    return action if action in (_ADD, _UPDATE, _DELETE, _MOVE) else ""


def _own_folder_above(cwd: str) -> str:
    """A tool's `cwd` follows the command, but the hook itself runs where the session started."""
    from pathrule_hooks.knowledge.workspace import find_root, relative_to

    try:
        own = os.getcwd()
    except OSError:
        return ""
    return own if relative_to(own, cwd) and find_root(own) else ""
