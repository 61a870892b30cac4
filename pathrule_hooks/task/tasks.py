"""Turning a prompt and some paths into a task. Hooks, MCP and the command line all do it here."""

import os
from collections.abc import Sequence

from pathrule_hooks.index.query import make_query, without_middle
from pathrule_hooks.index.reader import Index
from pathrule_hooks.index.text.corrections import is_correction
from pathrule_hooks.index.text.habits import states_a_habit
from pathrule_hooks.knowledge.scope import segments_of
from pathrule_hooks.selection.model import (
    HOOK_BYTES,
    Budget,
    Focus,
    FocusOrigin,
    Lesson,
    Query,
    Task,
    Trigger,
)
from pathrule_hooks.shell.looks import Look
from pathrule_hooks.task.looks import Looked, weigh_looks
from pathrule_hooks.task.mentions import mentioned_paths, paths_in_expansion
from pathrule_hooks.task.packages import named_packages
from pathrule_hooks.workspace.roots import relative_paths

_MAX_CURRENT_PATHS = 500
# How a prompt starts when a client submits it and no person typed it.
_GENERATED_PROMPTS = tuple(
    """<task-notification <subagent_notification <system-reminder <local-command- <teammate-message
    <bash-std <turn_aborted Pathrule:""".split()
)


def make_task(
    index: Index,
    trigger: Trigger,
    root: str,
    cwd: str,
    *,
    prompt: str = "",
    expansion: str = "",
    touched: list[str] | None = None,
    recent: Sequence[str] = (),
    looks: Sequence[Look] = (),
) -> Task:
    """Return the task of a prompt or a tool call.

    `cwd`, `touched` and `looks` are absolute. `recent` paths are from the root, as are the task's.
    """
    opened = [path for absolute in touched or () for path in relative_paths(root, absolute)]
    if not prompt.strip() or prompt.lstrip().startswith(_GENERATED_PROMPTS):
        looked = weigh_looks(looks, root, cwd, index) if looks else Looked()
        focus = _focus(root, cwd, opened, looked.listed, recent)
        return Task(trigger, focus, Query(), searched_rules=looked.searched_rules)
    query = make_query(index, prompt)
    # The model then runs while the paths, the ledger and the words are worked out.
    index.vectors.prepare(part.text for part in (query, *query.sentences) if part.text)
    named = mentioned_paths(without_middle(prompt), root, cwd, index)
    # Only the paths in an expansion count. Its other words would drown the person's own.
    named += paths_in_expansion(expansion, root, cwd, index)
    mentioned = []
    if index.has_packages:
        packages = named_packages(without_middle(prompt), index)
        named += packages.folders
        mentioned = packages.mentioned
    return Task(
        trigger,
        _focus(root, cwd, opened, named, recent),
        query,
        package_rules=[rule.key for rule in mentioned],
        package_folders=list(dict.fromkeys(rule.folder for rule in mentioned)),
        lesson=lesson_in(prompt) if trigger == Trigger.PROMPT and index.wants_capture else None,
    )


def hook_budget(
    index: Index, task: Task, size: int = HOOK_BYTES, *, has_more_outputs: bool = False
) -> Budget:
    """Return the budget of a hook that may print `size` bytes for this task."""
    tokens = index.tool_tokens if task.trigger == Trigger.TOOL else index.prompt_tokens
    if index.rule_tokens is None:
        return Budget(tokens, min(size, HOOK_BYTES), index.prompt_tokens)
    is_overflow = task.trigger == Trigger.OVERFLOW
    return Budget(
        tokens=tokens,
        size=size,
        largest=index.prompt_tokens,
        rule_tokens=task.earlier.rule_tokens_left if is_overflow else index.rule_tokens,
        largest_rule=index.rule_tokens,
        has_more_outputs=has_more_outputs,
    )


def lesson_in(prompt: str) -> Lesson | None:
    """Return what a person's prompt may teach that outlasts the task."""
    return Lesson.STATED if is_correction(prompt) or states_a_habit(prompt) else None


def _focus(
    root: str, cwd: str, opened: list[str], named: Sequence[str], recent: Sequence[str]
) -> list[Focus]:
    """Return each path of the task once, with the strongest reason that it is there."""
    origins = dict.fromkeys([*opened, *named][:_MAX_CURRENT_PATHS], FocusOrigin.CURRENT)
    for path in recent:
        origins.setdefault(path, FocusOrigin.RECENT)
    # An agent that has stepped outside still works for this workspace.
    working = relative_paths(root, cwd) or [""]
    for path in working:
        origins.setdefault(path, FocusOrigin.WORKING_FOLDER)
    focus = []
    for path, origin in origins.items():
        is_folder = path in working or os.path.isdir(f"{root}/{path}")
        existing = _existing_start(root, path) if origin == FocusOrigin.CURRENT else path
        is_opened = path in opened or path not in named
        focus.append(Focus(path, segments_of(path), is_folder, origin, existing, is_opened))
    return focus


def _existing_start(root: str, path: str) -> str:
    """Return the path if it exists, or else the nearest folder above it that does."""
    while path and not os.path.exists(f"{root}/{path}"):
        path = path.rpartition("/")[0]
    return path
