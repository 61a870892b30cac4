"""Before a tool runs: deny what a strict rule forbids, and what goes around approval."""

from __future__ import annotations

import os

from pathrule_hooks.clients.calls import ToolCall
from pathrule_hooks.clients.event import Answer
from pathrule_hooks.guard.protection import bypass_in
from pathrule_hooks.index.fresh import open_promptly, with_index
from pathrule_hooks.index.reader import Index
from pathrule_hooks.index.scan import Scan
from pathrule_hooks.knowledge.scope import segments_of
from pathrule_hooks.knowledge.workspace import relative_to, root_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.guard.violations import Verdict
    from pathrule_hooks.shell.changes import Change

_MATCH_SECONDS = 0.45
_VIOLATIONS_SHOWN = 5


def guard(call: ToolCall, root: str) -> Answer:
    """Deny, warn or say nothing. It never allows: that stays with the person."""
    changes, commands = list(call.changes), call.script.commands if call.script else []
    if call.script:
        from pathrule_hooks.shell.writes import changes_in

        changes += changes_in(call.script)
    by_root: dict[str, list[Change]] = {root: []} if commands else {}
    for change in (change.seen_from(call.cwd) for change in changes):
        by_root.setdefault(root_for(change.path, root), []).append(change)

    denials: list[str] = []
    warnings: list[str] = []
    notices: list[str] = []
    for governing, own in by_root.items():

        def work(index: Index, where: str = governing, edits: list[Change] = own) -> None:
            if not index.enabled:
                return
            bypass = bypass_in(edits, commands, where, index) if index.protect_knowledge else ""
            verdict = None if bypass else _judge(call, where, edits, index)
            denials.extend([bypass] if bypass else [])
            if verdict is not None:
                denials.extend(
                    found.explanation() for found in verdict.violations if found.rule.is_strict
                )
                warnings.extend(v.explanation() for v in verdict.violations if not v.rule.is_strict)
                notices.extend(verdict.unchecked)

        with_index(Scan(governing), open_promptly, work)
    advice = _warning(warnings) if warnings and not denials else ""
    return Answer(advice, _listed(notices), _listed(denials))


def _judge(call: ToolCall, root: str, changes: list[Change], index: Index) -> Verdict | None:
    rules = index.guarded_rules()
    if not rules:
        return None
    written = [(path, change) for change in changes for path in _spellings(root, change.path)]
    named = [relative_to(root, call.cwd) or ""] if call.script else []
    if call.script:
        named += [p for full in call.touched_paths() if (p := relative_to(root, full)) is not None]
    in_play = [segments_of(path) for path in [*named, *(path for path, _ in written)]]
    deleted = [segments_of(path) for path, change in written if change.new is None]
    rules = [
        rule
        for rule in rules
        if any(map(rule.scope.covers, in_play)) or any(map(rule.scope.reaches_below, deleted))
    ]
    if not rules:
        return None
    from pathrule_hooks.guard import violations

    subjects = [
        s for path, change in written for s in violations.subjects_of(root, path, change, rules)
    ]
    if call.script and call.script.commands:
        from pathrule_hooks.shell.script import without_quotations

        subjects.append(violations.Subject(named, "", without_quotations(call.script), True))
    return violations.judge(rules, subjects, _MATCH_SECONDS)


def _spellings(root: str, path: str) -> list[str]:
    """A write through a symlink also lands on its target."""
    found = (relative_to(root, spelling) for spelling in (path, os.path.realpath(path)))
    return list(dict.fromkeys(inside for inside in found if inside is not None))


def _warning(lines: list[str]) -> str:
    from pathrule_hooks.knowledge.kinds import RULE
    from pathrule_hooks.selection.block import wrap

    return wrap(RULE, _listed(lines))


def _listed(lines: list[str]) -> str:
    return "\n".join(f"Pathrule: {line}" for line in list(dict.fromkeys(lines))[:_VIOLATIONS_SHOWN])
