"""Which edits and required changes really stand in a checkout, at a commit, a push or a stop."""

import os
from collections.abc import Iterable

from pathrule_hooks.guard.repository import Repository, with_folders
from pathrule_hooks.guard.steps import Edits, Gate
from pathrule_hooks.knowledge.constraint_types import Before
from pathrule_hooks.knowledge.guarded_rule import ActiveRequirement
from pathrule_hooks.knowledge.scope import Scope, segments_of
from pathrule_hooks.ledger.due import Due

# Each pushed branch costs a run of git to tell whether an edit was undone.
_MAX_TIPS = 10


class WorkingTree:
    """The files as git sees them, and as a rehearsed call will have left them."""

    def __init__(self, repository: Repository) -> None:
        self._root = repository.root
        self._repository = repository
        # What that call will write or delete, and so git cannot know yet.
        self.planned: set[str] = set()
        self._planned_deletions: set[str] = set()
        # Each commit of that call, with the files that the call has written by then.
        self._planned_commits: list[tuple[Gate, set[str]]] = []

    def plan(self, edits: Edits) -> None:
        self.planned.update(edits.written)
        self._planned_deletions.difference_update(edits.written)
        self._planned_deletions.update(edits.deleted)

    def plan_commit(self, gate: Gate) -> None:
        self._planned_commits.append((gate, self.planned.copy()))

    def is_push_from_here(self, gate: Gate) -> bool:
        """Return whether a gate is a push whose commits this checkout's git can list."""
        return gate.before is Before.PUSH and bool(gate.top) and gate.top == self._repository.top

    def standing_edits(self, edits: dict[str, int], base: str, gate: Gate) -> list[str]:
        """Return the edits that a gate concerns, without those that are undone or ignored."""
        if self.is_push_from_here(gate):
            sent = self._sent_by(gate, base)
            return [path for path in edits if path in sent]
        top_of = self._repository.top_of
        tops = {path: top_of(f"{self._root}/{os.path.dirname(path)}") for path in edits}
        paths = [path for path in tops if gate.before is Before.STOP or tops[path] == gate.top]
        own = [path for path in paths if tops[path] and tops[path] == self._repository.top]
        if not own:
            return paths
        status, made = self._repository.status, set(own) - self.planned
        dropped = self._repository.ignored(own)
        # Only a file that was written again can have gone back to what it was.
        if rewritten := {path for path in made if self.time_of(path) != edits[path]}:
            dropped |= rewritten - self._repository.changed_since(base)
        if gate.commit:
            dropped |= gate.commit.left_out(made, status)
            if status.head != base and not gate.is_amending:
                dropped |= made - status.changed  # somebody has committed these already
        return [path for path in paths if path not in dropped]

    def unstaged_change(self, requirement: ActiveRequirement, gate: Gate) -> str:
        """Return a file with the required change, if a commit leaves out all such files."""
        if not requirement.type.takes_paths or not gate.commit or gate.is_amending:
            return ""
        status = self._repository.status
        files = self._required_among(requirement, status.changed | self.planned)
        return min(files) if files and gate.commit.left_out(files, status) == files else ""

    def has_change(self, requirement: ActiveRequirement, due: Due, gate: Gate) -> bool:
        """Return whether a required change was made. Git knows of one by a program or a person."""
        if not requirement.type.takes_paths:
            return False
        if self.is_push_from_here(gate):
            return self._pushes_change(requirement, gate)
        repository = self._repository
        # To resolve a merge's conflicts is no change of one's own.
        if due.has_change or (gate.commit and repository.is_merging):
            return True
        if gate.commit:
            changed = {*repository.status.changed, *repository.in_own_commits(due.base)}
            changed.update(repository.in_last_commit() if gate.is_amending else ())
        else:
            changed = repository.changed_since(due.base)
        return bool(self._required_among(requirement, changed))

    def settled_by(self, gate: Gate, requirement: ActiveRequirement, due: Due) -> set[str]:
        """Return the edits that need no change any more, once a gate has been passed."""
        repository = self._repository
        if self.is_push_from_here(gate):
            # The others are stashed, not yet committed, or on another branch.
            committed = repository.changed_since(due.base) - repository.status.changed
            return committed.difference(repository.unpushed(["HEAD", "--branches"]))
        if not gate.commit or self.has_change(requirement, due, gate):
            return set(due.edits)
        in_commit = repository.in_last_commit() if repository.status.head != due.base else []
        return set(in_commit) - repository.status.changed

    def _sent_by(self, push: Gate, base: str) -> set[str]:
        """Return the files whose changes a push is the first to send, unless they were undone."""
        repository = self._repository
        tips = repository.tips(push.revisions)
        sent = set(repository.unpushed(tips))
        if base and len(tips) <= _MAX_TIPS:
            sent &= {path for tip in tips for path in repository.differing(base, tip)}
        return sent | self._in_planned_commits(push)

    def _pushes_change(self, requirement: ActiveRequirement, push: Gate) -> bool:
        """Return whether a commit of a pushed branch has the required change."""
        written = self._repository.written_on_branches(self._repository.tips(push.revisions))
        planned = self._required_among(requirement, self._in_planned_commits(push))
        return bool(planned or paths_within(requirement.paths, written))

    def _in_planned_commits(self, push: Gate) -> set[str]:
        """Return the files in the commits that a push's own call makes on a pushed branch."""
        repository, status = self._repository, self._repository.status
        if status.head and status.head not in repository.tips(push.revisions):
            return set()
        taken: set[str] = set()
        for gate, written in self._planned_commits:
            files = status.changed | written
            taken |= files - gate.commit.left_out(files, status) if gate.commit else files
            taken.update(repository.in_last_commit() if gate.is_amending else ())
        return taken

    def _required_among(self, requirement: ActiveRequirement, changed: Iterable[str]) -> set[str]:
        """Return the changed files that meet a requirement. One that is deleted does not."""
        return {
            path
            for path in paths_within(requirement.paths, changed)
            if self._planned_deletions.isdisjoint(with_folders(path))
            and (path in self.planned or os.path.lexists(f"{self._root}/{path}"))
            and path not in self._repository.status.removed
        }

    def time_of(self, path: str) -> int:
        try:
            return os.lstat(f"{self._root}/{path}").st_mtime_ns
        except OSError:
            return 0


def paths_within(scope: Scope, paths: Iterable[str]) -> list[str]:
    return [path for path in paths if scope.covers(segments_of(path))]
