"""Claude Code's payloads."""

from __future__ import annotations

import os

from pathrule_hooks.clients.event import CLAUDE_CODE, Change, Event, text_at, usable_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.fast.json import Json


def read_event(payload: Json) -> Event:
    event = Event(CLAUDE_CODE, payload)
    event.turn = text_at(payload, "prompt_id")
    event.drops_unanswered = True
    if os.path.isabs(text_at(payload, "cwd")):
        event.start = os.environ.get("CLAUDE_PROJECT_DIR", "")
    tool, given = text_at(payload, "tool_name"), payload.get("tool_input")
    if isinstance(given, dict):
        _read_tool(event, tool, given)
    return event


def _read_tool(event: Event, tool: str, given: Json) -> None:
    path = usable_path(
        text_at(given, "file_path") or text_at(given, "notebook_path") or text_at(given, "path")
    )
    if tool == "Bash":
        event.command = text_at(given, "command")
    elif tool in ("Glob", "Grep"):
        wanted = usable_path(text_at(given, "pattern" if tool == "Glob" else "glob"))
        folder = wanted.partition("*")[0].partition("{")[0].rpartition("/")[0]
        event.read_paths = [os.path.join(path, folder)] if path or folder else []
    elif not path:
        return
    elif tool == "Read":
        event.read_paths = [path]
    elif tool == "Write":
        event.changes = [Change(path, None, text_at(given, "content"))]
    elif tool == "Edit":
        event.changes = [Change(path, text_at(given, "old_string"), text_at(given, "new_string"))]
        event.changes[0].everywhere = given.get("replace_all") is True
    elif tool == "NotebookEdit":
        event.changes = [Change(path, "", text_at(given, "new_source"))]
        if given.get("edit_mode") != "insert":
            event.changes[0].notebook_cell = text_at(given, "cell_id")
