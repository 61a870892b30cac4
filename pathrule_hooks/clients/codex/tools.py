"""What Codex's tools do."""

from __future__ import annotations

from pathrule_hooks.clients.calls import ToolCall, other_call, shell_call
from pathrule_hooks.clients.event import Event, text_at
from pathrule_hooks.shell.machine import UNKNOWN, usable_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.shell.changes import Change
    from pathrule_hooks.shell.script import Script

_ADD, _UPDATE, _DELETE, _MOVE = "Add File", "Update File", "Delete File", "Move to"


def read_call(event: Event) -> ToolCall:
    tool, given = text_at(event.payload, "tool_name"), event.payload.get("tool_input")
    command = text_at(given, "command")
    if tool == "apply_patch":
        return ToolCall(event.cwd, changes=read_patch(command))
    if tool != "Bash":
        return other_call(tool, given, event.cwd)
    call = shell_call(command, event.cwd)
    has_patch = "*** End Patch" in command
    return call.replace(changes=_patches_in(call.script)) if call.script and has_patch else call


def read_patch(patch: str) -> list[Change]:
    """A change for every file of an `apply_patch`. A move is a deletion and a change."""
    from pathrule_hooks.shell.changes import Change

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
            origin = sections[at - 1][1] if action == _MOVE else ""
            changes.append(Change(path, None if action == _ADD else old, new, origin=origin))
    return changes


def _patches_in(script: Script) -> list[Change]:
    return [
        change.seen_from(command.folder)
        for command in script.commands
        if command.program == "apply_patch"
        for change in read_patch((command.stdin.text or command.words[-1]).replace(UNKNOWN, ""))
    ]


def _action_in(line: str, current: str) -> str:
    # Codex forgives an indented header, except inside an update, where it is a context line.
    header = line if current in (_UPDATE, _MOVE) else line.lstrip()
    if not header.startswith("*** "):
        return ""
    action = header[4:].partition(": ")[0]
    return action if action in (_ADD, _UPDATE, _DELETE, _MOVE) else ""
