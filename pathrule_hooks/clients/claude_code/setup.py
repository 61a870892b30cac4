"""Where Claude Code keeps its settings, and what we add to them."""

import os
from pathlib import Path

from pathrule_hooks.clients import event, settings
from pathrule_hooks.clients.settings import Fault, Wiring
from pathrule_hooks.clients.settings_file import SettingsFile

PROGRAM = "claude"
SERVER_TABLE = "mcpServers"
AFTER_INSTALL = ""

_WRITERS = "Bash|Edit|Write|NotebookEdit"
MATCHERS = dict.fromkeys(event.EVENTS, "") | {
    event.BEFORE_TOOL: _WRITERS,
    event.AFTER_TOOL: f"{_WRITERS}|Read|Grep|Glob",
    event.AFTER_FAILED_TOOL: f"{_WRITERS}|Read|Grep|Glob",
}


def folder() -> Path:
    return settings.folder_from("CLAUDE_CONFIG_DIR", "~/.claude")


def files() -> tuple[Path, Path]:
    """The file for hooks and the file for MCP servers."""
    servers = folder() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    return folder() / "settings.json", servers / ".claude.json"


def add(hooks: SettingsFile, servers: SettingsFile, wiring: Wiring) -> list[str]:
    settings.add_hooks(hooks, MATCHERS, wiring)
    command, *arguments = wiring.server
    # Without alwaysLoad the tools are hidden behind a search.
    entry = {"type": "stdio", "command": command, "args": arguments, "alwaysLoad": True}
    if refusal := settings.add_server(servers, SERVER_TABLE, entry):
        return [refusal]
    allowed = hooks.part("permissions", "allow", empty=[])
    allowed += [rule for rule in _permissions(wiring) if rule not in allowed]
    return []


def remove(
    hooks: SettingsFile, servers: SettingsFile, originals: list[SettingsFile], wiring: Wiring
) -> list[str]:
    is_installed = any(settings.our_hooks(hooks, name) for name in MATCHERS)
    settings.remove_hooks(hooks, originals[0])
    settings.remove_server(servers, originals[1], SERVER_TABLE)
    allowed = hooks.peek("permissions", "allow")
    if is_installed and isinstance(allowed, list):
        had = originals[0].peek("permissions", "allow") or []
        allowed[:] = [rule for rule in allowed if rule in had or rule not in _permissions(wiring)]
        hooks.prune(originals[0], "permissions", "allow")
    return []


def faults(hooks: SettingsFile, _servers: SettingsFile) -> list[Fault]:
    if hooks.peek("disableAllHooks") is True:
        return [Fault(f"{hooks.path} sets disableAllHooks", "Remove that setting.")]
    return []


def headless_options() -> list[str]:
    return [
        *("-p", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
        *("--no-session-persistence", "--settings", '{"disableAllHooks": true}'),
    ]


def _permissions(wiring: Wiring) -> list[str]:
    return [f"mcp__{event.SERVER_NAME}__{tool}" for tool in wiring.read_tools]
