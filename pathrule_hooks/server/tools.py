"""The one table of MCP tools. It imports little, so that a server can list them at once."""

from typing import Any

from pathrule_hooks.clients.event import CONTEXT_TOOL, READ_TOOL, WRITE_TOOL
from pathrule_hooks.knowledge.kinds import KINDS

Json = dict[str, Any]


_READING = (
    f"This team's rules and memories. {READ_TOOL} returns one in full by name. "
    f"{CONTEXT_TOOL} returns what applies to a task or to paths."
)
INSTRUCTIONS = f"{_READING} {WRITE_TOOL} records something that later sessions should know."
REMOTE_INSTRUCTIONS = f"{_READING} Call {CONTEXT_TOOL} before you start a task."


def _text(description: str, *choices: str) -> Json:
    return {"type": "string", "description": description, **({"enum": choices} if choices else {})}


def _texts(description: str) -> Json:
    return {"type": "array", "items": {"type": "string"}, "description": description}


def _tool(name: str, description: str, properties: Json, *required: str) -> Json:
    return {
        "name": name,
        "description": description,
        "inputSchema": {"type": "object", "properties": properties, "required": list(required)},
        "annotations": {
            "readOnlyHint": name != WRITE_TOOL,
            "destructiveHint": False,
            "openWorldHint": False,
        },
    }


_CWD = _text("Your working directory. It matters in a git worktree or a sub-folder.")
_CONSTRAINT = {
    "type": "object",
    "properties": {
        "forbid_text": _text("Regular expression for text that an edit must not add."),
        "forbid_path": _text("Glob for files that must not be changed."),
        "forbid_command": _text("Regular expression for shell commands that must not be run."),
        "message": _text("What to do instead."),
    },
}

READ_TOOLS = [
    _tool(
        READ_TOOL,
        "Return the full text of one rule, correction, memory, skill, pattern or finding. "
        "Use it for anything that a <pathrule-...> block lists only by name.",
        {
            "name": _text("The item's name, kind/name or title."),
            "id": _text("The same as name."),
            "memory_id": _text("The same as name."),
            "part": {"type": "integer", "description": "Which part of a long text, from 1."},
            "cwd": _CWD,
        },
    ),
    _tool(
        CONTEXT_TOOL,
        "Return the team's rules, corrections, memories and findings that apply to a task "
        "or to some paths, with the titles of related ones.",
        {
            "user_intent": _text("The task, in the user's own words."),
            "paths": _texts("Files or folders that the task concerns."),
            "cwd": _CWD,
        },
    ),
]
TOOLS = [
    *READ_TOOLS,
    _tool(
        WRITE_TOOL,
        "Record knowledge for later sessions, or change an item. Write one lasting fact that the "
        "code does not make obvious, and never a credential. Rules, corrections, patterns, "
        "preferences and changes wait for a person to approve them.",
        {
            "kind": _text(
                "rule: a requirement. correction: a mistake that the user corrected. memory: a "
                "decision or gotcha. skill: a procedure. pattern: a team habit. finding: what you "
                "learned from reading files. preference: how this user likes to work.",
                *KINDS,
            ),
            "title": _text("One line that states the point."),
            "body": _text("Markdown. A correction says what went wrong and what to do instead."),
            "paths": _texts("Folders, files or globs that it applies to. Omit for everywhere."),
            "triggers": _texts(
                "Always give about six: how someone would describe the situation or symptom "
                "without using the title's words. They decide when the item is found."
            ),
            "summary": _text("One sentence, for lists."),
            "name": _text("The name of the item to change. Fields that you omit stay as they are."),
            "priority": _text("Orders items.", "high", "medium", "low"),
            "enforcement": _text("A strict rule's constraints deny a call.", "advisory", "strict"),
            "constraints": {"type": "array", "items": _CONSTRAINT, "description": "For a rule."},
            "files": _texts("For a finding: the files that it rests on."),
            "mistake": _text("For a correction, in place of body: what went wrong."),
            "instead": _text("For a correction, in place of body: what to do instead."),
            "cwd": _CWD,
        },
        "kind",
    ),
]
