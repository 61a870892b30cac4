"""Turning a prompt and some paths into a task. Hooks, MCP and the command line all do it here."""

from __future__ import annotations

import os

from pathrule_hooks.index.reader import Index
from pathrule_hooks.knowledge.scope import segments_of
from pathrule_hooks.knowledge.workspace import relative_to
from pathrule_hooks.selection.model import (
    FRESH,
    HOOK_BYTES,
    RECENT,
    TOOL,
    WORKING_FOLDER,
    Budget,
    Focus,
    Query,
    Task,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_MAX_FRESH_PATHS = 500
# What clients submit as a prompt when no person typed one.
_MACHINE_MADE = (
    *("<task-notification", "<subagent_notification", "<system-reminder"),
    *("<local-command-", "<teammate-message", "<bash-std", "<turn_aborted"),
)


def make_task(
    index: Index,
    occasion: str,
    root: str,
    cwd: str,
    *,
    prompt: str = "",
    touched: list[str] | None = None,
    recent: Sequence[str] = (),
) -> Task:
    """`cwd` and `touched` are absolute; `recent` paths are from the root, as in the result."""
    query = Query()
    fresh = [path for full in touched or () if (path := relative_to(root, full)) is not None]
    if prompt.strip() and not prompt.lstrip().startswith(_MACHINE_MADE):
        from pathrule_hooks.context.mentions import mentioned_paths
        from pathrule_hooks.index.query import ends_of, make_query

        query = make_query(index, prompt)
        fresh += mentioned_paths(ends_of(prompt), root, cwd, index)
    origins = dict.fromkeys(fresh[:_MAX_FRESH_PATHS], FRESH)
    for path in recent:
        origins.setdefault(path, RECENT)
    # An agent that has stepped outside still works for this workspace.
    working = relative_to(root, cwd) or ""
    origins.setdefault(working, WORKING_FOLDER)
    focus = [
        Focus(path, segments_of(path), path == working or os.path.isdir(f"{root}/{path}"), origin)
        for path, origin in origins.items()
    ]
    return Task(occasion, focus, query)


def hook_budget(index: Index, task: Task, size: int = HOOK_BYTES) -> Budget:
    tokens = index.tool_tokens if task.occasion == TOOL else index.prompt_tokens
    return Budget(tokens, size, largest=index.prompt_tokens)
