"""Required commands and changes: what an edit makes due, what meets it, and what is left."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

from pathrule_hooks.clients.outcome import Outcome, Status
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.guard.repository import Repository, with_folders
from pathrule_hooks.guard.rule_index import RuleIndex
from pathrule_hooks.guard.runs import runs_of
from pathrule_hooks.guard.steps import Edits, Gate, Runs, Step
from pathrule_hooks.guard.violations import Verdict, Violation, too_slow
from pathrule_hooks.guard.working_tree import WorkingTree, paths_within
from pathrule_hooks.kinds import KNOWLEDGE_DIR
from pathrule_hooks.knowledge.constraint_types import Before
from pathrule_hooks.knowledge.guarded_rule import ActiveRequirement, GuardedRule
from pathrule_hooks.knowledge.scope import fold, segments_of
from pathrule_hooks.ledger.due import Due, DueRecord
from pathrule_hooks.shell.commands import Command

# One edit is enough to make something due. The others matter only if that one is undone.
_MAX_EDITS = 30
_MAX_GATES = 20
_UNDOING_VERBS = ("restore", "reset", "stash", "checkout")
_MOVING_VERBS = ("switch", "checkout", "merge", "pull", "rebase", "reset", "revert", "tag")
_TOO_MANY = (
    f"only the first {_MAX_GATES} commits and pushes of this call were checked for what is due. "
    "Split it into smaller calls."
)
_FAILED = (
    "The call that last ran it failed, so that run does not count. "
    "If another command failed that call, run this one alone."
)
_EDITS_TOO = "This call makes an edit too, so the run must come after that."
_UNSTAGED = "{path} has changed, but this commit leaves it out. Stage it with `git add`."
_UNCOMMITTED = "The change counts once it is committed."
_UNFORESEEN = (
    "This was checked before the call's `git {verb}`. If that matters, run it in a call of its own."
)
_SAME_CALL = "If a program in this call makes that change, run it in a call of its own first."


class Checklist:
    """One checkout's requirements. Its methods change the record, and the caller may save it."""

    def __init__(self, repository: Repository, index: RuleIndex, record: DueRecord) -> None:
        self._requirements = index.requirements
        self._dues = record.checkouts.setdefault(repository.root, {})
        self._repository = repository
        self._tree = WorkingTree(repository)
        self.unchecked: list[str] = []

    def rehearse(self, steps: list[Step]) -> Verdict:
        """Return what a call would leave unmet at each commit or push, if its commands pass."""
        gates = [position for position, step in enumerate(steps) if isinstance(step, Gate)]
        if gates[_MAX_GATES:]:
            self.unchecked.append(_TOO_MANY)
        steps = steps[: max(gates[:_MAX_GATES], default=-1) + 1]
        violations = []
        earlier: list[Command] = []
        for step in self._with_deleted_files(steps):
            if isinstance(step, Gate):
                violations += self.unmet(step, earlier)
                if step.commit:
                    self._tree.plan_commit(step)
            elif isinstance(step, Edits):
                self._tree.plan(step)
            else:
                earlier += step.script.commands
            self._take(step, Outcome())
        return Verdict(violations, self.unchecked)

    def record(self, steps: list[Step], outcome: Outcome) -> list[str]:
        """Apply a call that was made. Return the ids of what its edits have left due."""
        steps = self._with_deleted_files(steps)
        edited = dict.fromkeys(name for step in steps for name in self._take(step, outcome))
        has_commit = any(isinstance(one, Gate) and one.before is Before.COMMIT for one in steps)
        if has_commit and outcome.status is Status.FAILED:
            self._close_committed()
        return [
            name for name in edited if self._dues[name].edits and not self._dues[name].has_change
        ]

    def unmet(self, gate: Gate, earlier: Sequence[Command] = ()) -> list[Violation]:
        """Return the requirements that a commit, a push or the turn's end would break.

        `earlier` are the commands that come before it in its call.
        """
        violations = []
        # One edit often makes many requirements due.
        standing = cache(lambda base, *edits: self._tree.standing_edits(dict(edits), base, gate))
        for rule, requirement, due in self._outstanding(lambda one: one.before is gate.before):
            try:
                if not (edited := standing(due.base, *due.edits.items())):
                    continue
                unstaged = self._tree.unstaged_change(requirement, gate)
                if not unstaged and self._tree.has_change(requirement, due, gate):
                    continue
            except PathruleError as error:
                self.unchecked.append(f"{rule.key} was not checked: {error}")
                continue
            if requirement.type.takes_paths:
                why = _why_no_change_counts(gate, unstaged, earlier)
            else:
                why = self._why_no_run_counts(due, edited)
            if verb := _unforeseen_verb(gate, earlier):
                why += " " + _UNFORESEEN.format(verb=verb)
            what = "ending the turn" if gate.before is Before.STOP else gate.before.phrase
            violations.append(_violation(rule, requirement, f"{what} after", edited, why.strip()))
        return violations

    def close(self, gate: Gate) -> None:
        """Start afresh after a gate. A run stays due past a commit or push that skipped it."""
        for name in self._dues.keys() & self._requirements.keys():
            due, (_, requirement) = self._dues[name], self._requirements[name]
            is_closed = requirement.type.takes_paths or gate.before is Before.STOP
            if is_closed and requirement.before is gate.before:
                due.edits, due.has_change = self._edits_left(requirement, due, gate), False

    def _edits_left(self, requirement: ActiveRequirement, due: Due, gate: Gate) -> dict[str, int]:
        """Return the edits that still need their change: a gate may have left them out."""
        try:
            done = self._tree.settled_by(gate, requirement, due) if due.edits else set()
        except PathruleError:
            return {}  # the check before the call has reported this
        return {path: time for path, time in due.edits.items() if path not in done}

    def _why_no_run_counts(self, due: Due, edited: list[str]) -> str:
        if self._tree.planned.intersection(edited):
            return _EDITS_TOO
        return _FAILED if due.has_failed else ""

    def _close_committed(self) -> None:
        """Clear the edits that a failed call has committed, as when only its push failed."""
        for _, _, due in self._outstanding(lambda one: one.before is Before.COMMIT):
            status = self._repository.status
            if status.head != due.base and status.changed.isdisjoint(due.edits):
                due.edits, due.has_change = {}, False

    def _with_deleted_files(self, steps: list[Step]) -> list[Step]:
        """Count each committed file that a step deletes as written. Without git, count any."""
        deleted = {path for step in steps if isinstance(step, Edits) for path in step.deleted}
        below = defaultdict(list)
        for file in self._repository.committed(deleted) if self._repository.top else deleted:
            for path in with_folders(file):
                below[path].append(file)
        return [
            replace(step, written=[*step.written, *chain(*(below[one] for one in step.deleted))])
            if isinstance(step, Edits)
            else step
            for step in steps
        ]

    def _take(self, step: Step, outcome: Outcome) -> list[str]:
        """Apply one step, and return the ids of the requirements that it edits for."""
        if isinstance(step, Edits):
            return self._edit(step)
        if isinstance(step, Runs):
            self._run(step, outcome)
        elif outcome.status is not Status.FAILED:
            self.close(step)
        return []

    def _edit(self, edits: Edits) -> list[str]:
        if deleted := set(edits.deleted):
            self._forget(deleted)
        paths = {path: segments_of(path) for path in edits.written}
        kept = [paths[path] for path in paths if deleted.isdisjoint(with_folders(path))]
        times = {path: self._tree.time_of(path) for path in paths if not _is_knowledge(path)}
        # Many rules have the same paths.
        edited_in = cache(lambda scope: [path for path in times if scope.covers(paths[path])])
        names = []
        for name, (rule, requirement) in self._requirements.items():
            if requirement.type.takes_paths and any(map(requirement.paths.covers, kept)):
                self._dues.setdefault(name, Due(requirement.before)).has_change = True
            if covered := edited_in(rule.scope):
                due = self._dues.setdefault(name, Due(requirement.before))
                if not due.edits:
                    due.base, due.has_failed = self._repository.head, False
                for path in covered[: max(_MAX_EDITS - len(due.edits), 0)]:
                    due.edits.setdefault(path, times[path])
                names.append(name)
        return names

    def _forget(self, deleted: set[str]) -> None:
        """Drop the edits to files that are deleted again, since no commit will have them."""
        edited = {path for due in self._dues.values() for path in due.edits}
        for path in (path for path in edited if not deleted.isdisjoint(with_folders(path))):
            for due in self._dues.values():
                due.edits.pop(path, None)
        for name, (_, requirement) in self._requirements.items():
            # If another file has the required change too, git knows of it.
            if name in self._dues and self._dues[name].has_change:
                above = {one for at in requirement.paths.anchors() for one in with_folders(at)}
                is_in_folder = not above.isdisjoint(map(fold, deleted))
                if is_in_folder or paths_within(requirement.paths, deleted):
                    self._dues[name].has_change = False

    def _run(self, runs: Runs, outcome: Outcome) -> None:
        waiting = self._outstanding(lambda one: not one.type.takes_paths)
        found = runs_of(runs.script, [one for _, one, _ in waiting]) if waiting else []
        for (rule, requirement, due), has_run in zip(waiting, found, strict=True):
            if has_run is None:
                self.unchecked.append(too_slow(rule, "|".join(requirement.patterns)))
            elif not has_run:
                continue
            due.has_failed = outcome.status is Status.FAILED
            if not due.has_failed:
                due.task, due.task_edits = outcome.task, due.edits if outcome.task else {}
                due.edits = {}

    def _outstanding(
        self, is_wanted: Callable[[ActiveRequirement], bool]
    ) -> list[tuple[GuardedRule, ActiveRequirement, Due]]:
        return [
            (*self._requirements[name], due)
            for name, due in self._dues.items()
            if due.edits and name in self._requirements and is_wanted(self._requirements[name][1])
        ]


def missing_changes(
    index: RuleIndex, changed: list[str], with_others: list[str]
) -> list[Violation]:
    """Return what a diff lacks. `changed` can make a change due, and `with_others` can be it."""
    return [
        _violation(rule, requirement, "making no other change after", edited)
        for rule, requirement in index.requirements.values()
        if requirement.type.takes_paths and not paths_within(requirement.paths, with_others)
        if (edited := paths_within(rule.scope, changed))
    ]


def _violation(
    rule: GuardedRule, requirement: ActiveRequirement, what: str, edited: list[str], why: str = ""
) -> Violation:
    others = f" and {len(edited) - 1} more" if len(edited) > 1 else ""
    advice = " ".join(filter(None, [f"First {requirement.demand}.", requirement.message, why]))
    return Violation(rule, f"{what} an edit to {edited[0]}{others}", advice, edited[0])


def _why_no_change_counts(gate: Gate, unstaged: str, earlier: Sequence[Command]) -> str:
    if unstaged:
        return _UNSTAGED.format(path=unstaged)
    if any(command.program not in ("cd", "git", "cat") for command in earlier):
        return _SAME_CALL
    return _UNCOMMITTED if gate.before is Before.PUSH else ""


def _unforeseen_verb(gate: Gate, earlier: Sequence[Command]) -> str:
    """Return a git verb in a gate's call that may change what the gate takes, or ""."""
    verbs = _MOVING_VERBS if gate.before is Before.PUSH else _UNDOING_VERBS
    used = (one.words[1] for one in earlier if one.program == "git" and one.words[1:])
    return next((verb for verb in used if verb in verbs), "")


def _is_knowledge(path: str) -> bool:
    return path.startswith(f"{KNOWLEDGE_DIR}/")
