"""Explaining what the first prompt or tool call of a session would be given, and why."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from pathrule_hooks.actions.action import Action
from pathrule_hooks.actions.cues import find_cued
from pathrule_hooks.clients.calls import shell_call
from pathrule_hooks.clients.outcome import Status, outcome
from pathrule_hooks.index.reader import Index
from pathrule_hooks.index.scan import full_scan
from pathrule_hooks.knowledge.item import Item
from pathrule_hooks.knowledge.item_reader import load_all
from pathrule_hooks.knowledge.problems import Problem
from pathrule_hooks.reports.constraints import ListedConstraint, constraints_for
from pathrule_hooks.reports.locations import Location
from pathrule_hooks.selection.block import render
from pathrule_hooks.selection.delivered import Delivered
from pathrule_hooks.selection.explanation import LEFT_OUT, Reason, explain
from pathrule_hooks.selection.model import HOOK_BYTES, AgentIR, FocusOrigin, Form, Task, Trigger
from pathrule_hooks.selection.select import select
from pathrule_hooks.shell.changes import Change
from pathrule_hooks.task.tasks import hook_budget, make_task

# What the hooks of one event can print between them.
_EVENT_BYTES = 4 * HOOK_BYTES


@dataclass(frozen=True)
class BudgetUse:
    """A block's tokens and bytes, with their limits. `rule_limit` is 0 if rules share `limit`."""

    used: int
    limit: int
    rule_limit: int
    bytes: int
    byte_limit: int


@dataclass(frozen=True)
class Explanation:
    focus: list[str]
    # The items that would be sent come first.
    reasons: list[Reason]
    budget: BudgetUse
    tokens_by_section: dict[str, int]
    constraints: list[ListedConstraint]
    problems: Sequence[str] = ()


def explain_prompt(index: Index, location: Location, prompt: str) -> Explanation:
    index.vectors.build_if_few()
    task = make_task(
        index, Trigger.PROMPT, location.root, location.cwd, prompt=prompt, touched=location.paths
    )
    return _explain_task(index, location, task)


def explain_action(
    index: Index, location: Location, command: str, output: str, text: str
) -> Explanation:
    """Explain a call that runs `command`, fails with `output`, or adds `text` to the paths."""
    call = shell_call(command or ("false" if output else ""), location.cwd)
    changes = [Change(path, "", text) for path in location.paths if text]
    call = replace(call, reads=location.paths, changes=changes)
    action = Action(call, partial(outcome, Status.FAILED if output else Status.PASSED, output))
    task = make_task(index, Trigger.TOOL, location.root, location.cwd, touched=call.touched_paths)
    # The paths stand for the files that the agent was working on.
    recent = [replace(each, origin=FocusOrigin.RECENT) for each in task.focus]
    cued = find_cued(index, action, location.root, recent)
    explanation = _explain_task(index, location, replace(task, cued=cued.reasons))
    return replace(explanation, problems=cued.problems)


def reasons_for(index: Index, task: Task, selection: AgentIR) -> list[Reason]:
    """Return a reason for each approved item, given what was selected for a task."""
    entries = list(index.entries(row.id for row in index.titles()).values())
    return explain(index, entries, task, hook_budget(index, task, _EVENT_BYTES), selection)


def explanation_of(
    index: Index,
    location: Location,
    task: Task,
    selection: AgentIR,
    reasons: list[Reason],
    size: int,
) -> Explanation:
    """Return the reasons with the budget, the constraints and the items that the index lacks."""
    budget = hook_budget(index, task, _EVENT_BYTES)
    tokens: Counter[str] = Counter()
    for part in selection.parts:
        tokens["titles" if part.form == Form.TITLE else part.section] += part.tokens
    tokens["framing"] = selection.tokens - tokens.total()
    cues = index.cues_by_key()
    items, problems = load_all(full_scan(location.root))
    return Explanation(
        [focus.path or "/" for focus in task.focus],
        [replace(one, when=cues.get(one.item, ())) for one in reasons] + _withheld(items, problems),
        BudgetUse(selection.tokens, budget.tokens, budget.rule_tokens or 0, size, budget.size),
        tokens,
        constraints_for(items, [focus.path for focus in task.focus]),
    )


def _explain_task(index: Index, location: Location, task: Task) -> Explanation:
    selection = select(index, task, Delivered(), hook_budget(index, task, _EVENT_BYTES))
    reasons, size = reasons_for(index, task, selection), len(render(selection).encode())
    return explanation_of(index, location, task, selection, reasons, size)


def _withheld(items: list[Item], problems: list[Problem]) -> list[Reason]:
    """Return a reason for each item that the index lacks: it is not approved, or is unreadable."""
    return [
        *(Reason(i.key, LEFT_OUT, 0, 0, f"it is {i.status}") for i in items if not i.is_approved),
        *(Reason(p.file, LEFT_OUT, 0, 0, p.message) for p in problems if "withheld" in p.message),
    ]
