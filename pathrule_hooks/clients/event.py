"""A hook event and its answer, in terms that are the same for every client."""

import os
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from pathrule_hooks.clients.fields import path_at, text_at
from pathrule_hooks.clients.files import absolute
from pathrule_hooks.json_text import Json


class EventName(StrEnum):
    """The hook events that we handle."""

    SESSION_START = "SessionStart"
    SUBAGENT_START = "SubagentStart"
    PROMPT = "UserPromptSubmit"
    BEFORE_TOOL = "PreToolUse"
    AFTER_TOOL = "PostToolUse"
    AFTER_FAILED_TOOL = "PostToolUseFailure"
    AFTER_TOOL_BATCH = "PostToolBatch"
    BEFORE_COMPACT = "PreCompact"
    STOP = "Stop"


# The events that are about one tool call.
CALL_EVENTS = (EventName.BEFORE_TOOL, EventName.AFTER_TOOL, EventName.AFTER_FAILED_TOOL)
TOOL_EVENTS = (*CALL_EVENTS, EventName.AFTER_TOOL_BATCH)
EVENTS = tuple(name.value for name in EventName)

# A prompt's overflow hooks run only while the session's folder has a file of this name.
PROMPT_HOOKS_FLAG = "many-rules"
# Those after a batch of tool calls run only while the folder has a file with this suffix.
OVERFLOW_FLAG = ".overflow"

# What every client calls our MCP server and its tools.
SERVER_NAME = "pathrule"
READ_TOOL = "pathrule_read_memory"
CONTEXT_TOOL = "pathrule_get_context"
WRITE_TOOL = "pathrule_write"


@dataclass(frozen=True)
class Event:
    name: str
    session: str
    # The subagent's id, or "" outside a subagent.
    agent: str
    turn: str
    cwd: str
    # The folder that the session started in, if the client says so.
    start: str
    # Why a session starts: startup, resume, fork, clear or compact.
    source: str
    prompt: str
    # The transcript's path.
    transcript: str
    # For the client's own modules.
    payload: Json


@dataclass(frozen=True)
class Answer:
    # For the model.
    context: str = ""
    # For the person.
    notice: str = ""
    # Why the tool call may not run.
    denial: str = ""
    # Why the turn may not end yet.
    hold: str = ""
    # For the person: one line on what `context` adds.
    receipt: str = ""

    @property
    def message(self) -> str:
        """All that is for the person. Notices come first, in case a client cuts it short."""
        return "\n".join(filter(None, (self.notice, self.receipt)))

    def then(self, other: "Answer") -> "Answer":
        """Return an answer with each of this one's texts followed by the other's."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Answer(*("\n".join(filter(None, pair)) for pair in pairs))


@dataclass(frozen=True)
class HookSlot:
    """A hook's place among its event's hooks.

    Clients limit what one hook may print. So an event can have overflow hooks, numbered from 1,
    which print what the first has no room for.
    """

    number: int = 0
    count: int = 1
    # What this hook may print, if its registration raises the client's limit.
    output_bytes: int = 0

    def arguments(self) -> list[str]:
        """Return the command-line arguments that `parse_slot` reads."""
        arguments = []
        if self.number or self.count > 1:
            arguments += ["--carrier", f"{self.number}/{self.count}"]
        if self.output_bytes:
            arguments += ["--output-bytes", str(self.output_bytes)]
        return arguments


def parse_slot(arguments: list[str]) -> HookSlot:
    options = dict(pairwise(arguments))
    number, _, count = options.get("--carrier", "0/1").partition("/")
    return HookSlot(int(number), int(count), int(options.get("--output-bytes", 0)))


def common_event(payload: Json, turn: str = "", start: str = "") -> Event:
    """Return the event in a payload that names its fields as Claude Code does."""
    return Event(
        name=text_at(payload, "hook_event_name"),
        session=text_at(payload, "session_id"),
        agent=text_at(payload, "agent_id"),
        turn=turn,
        cwd=os.path.normpath(absolute(path_at(payload, "cwd") or ".")),
        start=absolute(start),
        source=text_at(payload, "source"),
        prompt=text_at(payload, "prompt"),
        transcript=absolute(text_at(payload, "transcript_path")),
        payload=payload,
    )
