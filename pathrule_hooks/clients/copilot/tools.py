"""What Copilot CLI's tools do."""

from __future__ import annotations

from pathrule_hooks.clients.calls import ToolCall, other_call, read_patch, search_call, shell_call
from pathrule_hooks.clients.copilot import tool_of
from pathrule_hooks.clients.event import Event, text_at
from pathrule_hooks.shell.machine import usable_path


def read_call(event: Event) -> ToolCall:
    tool, given = tool_of(event), event.payload.get("toolArgs", event.payload.get("tool_input"))
    if tool in ("bash", "powershell"):
        return shell_call(text_at(given, "command"), event.cwd, is_powershell=tool != "bash")
    if tool == "apply_patch" or (tool == "edit" and isinstance(given, str)):
        patch = given if isinstance(given, str) else text_at(given, "input")
        return ToolCall(event.cwd, changes=read_patch(patch))
    if tool in ("grep", "rg", "glob") and isinstance(given, dict):
        paths = given.get("paths") or ""
        places = [p for p in (paths if isinstance(paths, list) else [paths]) if isinstance(p, str)]
        wanted = text_at(given, "pattern" if tool == "glob" else "glob")
        return search_call(places, wanted, event.cwd)
    # An MCP tool is named `SERVER-TOOL`.
    if "-" in tool:
        return other_call(tool.partition("-")[2], given, event.cwd)
    path = usable_path(text_at(given, "path"))
    if not path or tool not in ("view", "create", "edit"):
        return ToolCall(event.cwd)
    if tool == "view":
        return ToolCall(event.cwd, reads=[path])
    from pathrule_hooks.shell.changes import Change

    old = None if tool == "create" else text_at(given, "old_str")
    new = text_at(given, "file_text" if tool == "create" else "new_str")
    return ToolCall(event.cwd, changes=[Change(path, old, new)])
