"""Before a tool runs: deny what breaks a strict rule, and what goes around approval."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from pathrule_hooks.clients.calls import ToolCall
from pathrule_hooks.clients.event import Answer
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.guard.parts import CallPart, parts_of
from pathrule_hooks.guard.protection import approval_bypass
from pathrule_hooks.guard.repository import Repository
from pathrule_hooks.guard.rule_files import RulebookCache
from pathrule_hooks.guard.rule_index import RuleIndex
from pathrule_hooks.guard.rulebook import Rulebook
from pathrule_hooks.guard.script_paths import ScriptPaths
from pathrule_hooks.guard.steps import CheckoutSteps, steps_by_checkout
from pathrule_hooks.kinds import RULE
from pathrule_hooks.knowledge.constraint_types import SubjectKind
from pathrule_hooks.knowledge.guarded_rule import GuardedRule
from pathrule_hooks.knowledge.scope import segments_of
from pathrule_hooks.ledger.due import DueRecord
from pathrule_hooks.selection.block import escape, wrap
from pathrule_hooks.shell.changes import Change
from pathrule_hooks.shell.publishing import git_verb
from pathrule_hooks.workspace.roots import respell
from pathrule_hooks.workspace.workspace_set import LABEL_SEPARATOR, WorkspaceSet

if TYPE_CHECKING:
    from pathrule_hooks.guard.violations import Verdict

_LINES_SHOWN = 5
_MATCHING_SECONDS = 0.45
_TOO_LONG = (
    "this call is too long, too deeply nested or covers too many files, so part of it was not "
    "checked. Split it into smaller calls."
)
_GOES_AHEAD = "The call goes ahead without that check. Keep to the rules yourself."


@dataclass(frozen=True)
class _Findings:
    """What the guard has to say of one part of a call."""

    root: str
    denials: Sequence[str] = ()
    warnings: Sequence[str] = ()
    # Why something could not be checked.
    unchecked: Sequence[str] = ()
    denying_keys: Sequence[str] = ()


def guard(
    call: ToolCall,
    root: str,
    rulebooks: RulebookCache,
    workspaces_near: Callable[[list[str]], WorkspaceSet | None] = lambda _paths: None,
    on_denial: Callable[[str, list[str]], None] = lambda _root, _keys: None,
    load_due: Callable[[], DueRecord] = DueRecord,
) -> Answer:
    """Return a denial, a warning or nothing. It is never "allow": that stays with the person.

    `workspaces_near` returns, for the call's paths, the session's workspaces if it has several.
    If it started in none of them, `root` is the folder where it did. `on_denial` is given
    each workspace's root with the keys of the rules that deny the call. `load_due` returns what
    the session's earlier calls have left due.
    """
    # Messages and requirements put the same questions to git.
    findings, repository_at = [], cache(Repository)
    try:
        parts = parts_of(call, root, workspaces_near)
        for part in parts:
            findings.append(_check(part, rulebooks.current(part.root), repository_at(part.root)))
        if call.script and any(map(git_verb, call.script.commands)):
            for checkout in steps_by_checkout(call, parts, repository_at):
                book = rulebooks.current(checkout.root)
                found = _check_requirements(checkout, book, load_due())
                findings.append(found if checkout.root == root else _with_place(found))
    except Exception as error:  # whatever went wrong, nobody may think that the call was checked
        cause = f"{type(error).__name__}: {error}"[:400].rstrip(".")
        notice = f"this call was not checked ({cause}). Run `pathrule check`."
        findings.append(_Findings(root, unchecked=[notice]))
    for found in findings:
        if found.denying_keys:
            on_denial(found.root, sorted(found.denying_keys))
    return _answer(findings)


def _check(part: CallPart, book: Rulebook, repository: Repository) -> _Findings:
    if not book.enabled:
        return _Findings(part.root)
    real_paths = {
        change: respell(part.root, real) for change, real in _real_paths(part.changes).items()
    }
    commands = part.script.commands if part.script else []
    if book.protect_knowledge and (
        reason := approval_bypass(real_paths, commands, part.root, book.require_approval)
    ):
        return _Findings(part.root, denials=[reason])
    found = _apply_rules(part, book.index, _changes_inside(part.root, real_paths), repository)
    gaps = [
        gap.explanation
        for gap in book.gaps
        if (part.script and gap.may_forbid_commands) or (part.changes and gap.may_forbid_changes)
    ]
    return replace(found, unchecked=[*gaps, *found.unchecked])


def _apply_rules(
    part: CallPart, index: RuleIndex, changes: list[tuple[str, Change]], repository: Repository
) -> _Findings:
    file_rules, command_rules, script_paths = _rules_for_changes(index, changes), [], None
    if part.script:
        script_paths = ScriptPaths(part.script, part.root, is_needed=index.has_scoped_command_rule)
        nearby = index.rules_for([segments_of(path) for path in script_paths.all])
        command_rules = [rule for rule in nearby if rule.judges(SubjectKind.COMMAND)]
    was_read = part.is_complete and (script_paths is None or script_paths.is_complete)
    unchecked = [_TOO_LONG] if index.has_strict_rule and not was_read else []
    message_rules = index.message_rules if part.script else []
    rules = list({rule.key: rule for rule in file_rules + command_rules + message_rules}.values())
    if not rules:
        return _Findings(part.root, unchecked=unchecked)
    # These bring in `regex`, which is slow to import, and most calls meet no constraint.
    from pathrule_hooks.guard.git_subjects import committed_subjects, message_subjects
    from pathrule_hooks.guard.subjects import gather_subjects
    from pathrule_hooks.guard.violations import judge

    subjects, is_whole = gather_subjects(
        part.root, changes, file_rules, script_paths if command_rules else None
    )
    if not is_whole:
        unchecked.append(_TOO_LONG)
    try:
        subjects += committed_subjects(repository, changes, file_rules)
        if part.script and message_rules:
            subjects += message_subjects(repository, part.script, message_rules)
    except PathruleError as error:
        unchecked.append(f"the constraints that need git were not checked: {error}")
    verdict = judge(rules, subjects, _MATCHING_SECONDS)
    return _findings(part.root, part.label, verdict, unchecked)


def _check_requirements(checkout: CheckoutSteps, book: Rulebook, due: DueRecord) -> _Findings:
    """Return what is still due when the call commits or pushes."""
    if not book.index.requirements:
        return _Findings(checkout.root)
    from pathrule_hooks.guard.requirements import Checklist

    verdict = Checklist(checkout.repository, book.index, due).rehearse(checkout.steps)
    return _findings(checkout.root, checkout.label, verdict, [])


def _with_place(found: _Findings) -> _Findings:
    """Name the checkout, since a run in the session's own folder does not count for it."""
    return replace(
        found,
        denials=[f"in {found.root}, {line}" for line in found.denials],
        warnings=[f"in {found.root}, {line}" for line in found.warnings],
    )


def _findings(root: str, label: str, verdict: "Verdict", unchecked: list[str]) -> _Findings:
    prefix = label + LABEL_SEPARATOR if label else ""
    strict = [one for one in verdict.violations if one.rule.is_strict]
    return _Findings(
        root,
        denials=[one.explanation(prefix) for one in strict],
        warnings=[one.explanation(prefix) for one in verdict.violations if not one.rule.is_strict],
        unchecked=unchecked + verdict.unchecked,
        denying_keys=sorted({one.rule.key for one in strict}),
    )


def _real_paths(changes: list[Change]) -> dict[Change, str]:
    """Return where each change lands. A write goes through a symlink, and a deletion takes it."""
    real_paths, real_folder = {}, cache(os.path.realpath)
    for change in changes:
        folder, name = os.path.split(change.path)
        path = os.path.join(real_folder(folder), name)
        is_followed = not change.is_deletion and os.path.islink(path)
        real_paths[change] = os.path.realpath(path) if is_followed else path
    return real_paths


def _changes_inside(root: str, real_paths: dict[Change, str]) -> list[tuple[str, Change]]:
    """Return each change with its path from `root`, and again with the path where it lands."""
    inside = []
    for change, real in real_paths.items():
        if change.is_deletion and f"{root}/".startswith(f"{real.rstrip('/')}/"):
            inside.append(("", change))  # the workspace goes with a folder above it
        for path in dict.fromkeys((change.path, real)):
            if path.startswith(f"{root}/") or (
                path == root and (change.origin or change.is_recursive)
            ):
                inside.append((path[len(root) + 1 :], change))
    return inside


def _rules_for_changes(index: RuleIndex, changes: list[tuple[str, Change]]) -> list[GuardedRule]:
    paths = {segments_of(path) for path, _ in changes}
    folders = {segments_of(path) for path, change in changes if change.may_cover_folder}
    nearby = index.rules_for(paths, folders)
    return [rule for rule in nearby if rule.judges(SubjectKind.FILE, SubjectKind.COMMITTED_FILE)]


def _answer(findings: list[_Findings]) -> Answer:
    """Return the answer. The person sees what was not checked, and the model sees warnings too."""
    denial = listed([line for found in findings for line in found.denials])
    notice = listed([line for found in findings for line in found.unchecked])
    advice = listed([line for found in findings for line in found.warnings])
    if notice:
        advice = f"{advice}\n{notice}\n{_GOES_AHEAD}".lstrip()
    return Answer(wrap(RULE, escape(advice)) if advice and not denial else "", notice, denial)


def listed(lines: list[str]) -> str:
    """Return the first few distinct lines, each under our name."""
    return "\n".join(f"Pathrule: {line}" for line in list(dict.fromkeys(lines))[:_LINES_SHOWN])
