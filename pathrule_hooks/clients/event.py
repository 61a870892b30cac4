"""A hook event in terms that are the same for every client."""

from __future__ import annotations

import os

from pathrule_hooks.fast import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.fast.json import Json

SESSION_START = "SessionStart"
SUBAGENT_START = "SubagentStart"
PROMPT = "UserPromptSubmit"
BEFORE_TOOL = "PreToolUse"
AFTER_TOOL = "PostToolUse"
AFTER_FAILED_TOOL = "PostToolUseFailure"
BEFORE_COMPACT = "PreCompact"
STOP = "Stop"

TOOL_EVENTS = (BEFORE_TOOL, AFTER_TOOL, AFTER_FAILED_TOOL)
EVENTS = (SESSION_START, SUBAGENT_START, PROMPT, *TOOL_EVENTS, BEFORE_COMPACT, STOP)

CLAUDE_CODE = "claude-code"
CODEX = "codex"
# What both clients call our MCP server.
SERVER_NAME = "pathrule"


class Change:
    """A write to one file. `old` is None when all of it is replaced; `new`, when it is deleted."""

    def __init__(self, path: str, old: str | None, new: str | None) -> None:
        self.path = path
        self.old = old
        self.new = new
        self.everywhere = False
        # The file that it is moved or copied from.
        self.origin = ""
        self.notebook_cell: str | None = None


class Event:
    def __init__(self, client: str, payload: Json) -> None:
        self.client = client
        self.payload = payload
        self.name = text_at(payload, "hook_event_name")
        self.session = text_at(payload, "session_id")
        self.agent = text_at(payload, "agent_id")
        self.source = text_at(payload, "source")
        self.prompt = text_at(payload, "prompt")
        self.transcript = text_at(payload, "transcript_path")
        self.cwd = os.path.abspath(usable_path(text_at(payload, "cwd")))
        self.turn = ""
        # Where the session started, if the client says so.
        self.start = ""
        # Whether a prompt's context is lost when the model never answers that prompt.
        self.drops_unanswered = False
        self.command = ""
        self.read_paths: list[str] = []
        self.changes: list[Change] = []


def text_at(mapping: object, key: str) -> str:
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return value if isinstance(value, str) else ""


def usable_path(path: str) -> str:
    """The same path, without what the file system's functions would raise on."""
    path = path.replace("\0", "")
    return path if path.isascii() else os.fsdecode(path.encode("utf-8", "replace"))


def envelope(event: Event, context: str = "", notice: str = "", denial: str = "") -> str:
    """What a hook prints. Both clients take this shape, and Codex refuses any other key."""
    if not (notice or denial) and (event.name == PROMPT or not context):
        return context
    specific = {"additionalContext": context} if context else {}
    if denial:
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": denial}
    output: Json = {"systemMessage": notice} if notice else {}
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": event.name, **specific}
    return json.dumps(output)
