"""A hook event and its answer, in terms that are the same for every client."""

from __future__ import annotations

import os

from pathrule_hooks.fast.frozen import Frozen
from pathrule_hooks.shell.machine import usable_path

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

# What every client calls our MCP server and its tools.
SERVER_NAME = "pathrule"
READ_TOOL, CONTEXT_TOOL, WRITE_TOOL = (
    "pathrule_read_memory",
    "pathrule_get_context",
    "pathrule_write",
)


class Event(Frozen):
    name: str
    session: str
    # Empty outside a subagent.
    agent: str
    turn: str
    cwd: str
    # Where the session started, if the client says so.
    start: str
    # Why a session starts: startup, resume, fork, clear or compact.
    source: str
    prompt: str
    transcript: str
    # For the client's own modules.
    payload: Json


class Answer(Frozen):
    # For the model.
    context: str = ""
    # For the person.
    notice: str = ""
    # Why the tool call may not run.
    denial: str = ""


def common_event(payload: Json, turn: str = "", start: str = "") -> Event:
    """The fields that most clients spell alike."""
    return Event(
        name=text_at(payload, "hook_event_name"),
        session=text_at(payload, "session_id"),
        agent=text_at(payload, "agent_id"),
        turn=turn,
        cwd=os.path.abspath(usable_path(text_at(payload, "cwd"))),
        start=start,
        source=text_at(payload, "source"),
        prompt=text_at(payload, "prompt"),
        transcript=text_at(payload, "transcript_path"),
        payload=payload,
    )


def text_at(mapping: object, key: str) -> str:
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return value if isinstance(value, str) else ""
