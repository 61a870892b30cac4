"""A tool call as the edits, runs, commits and pushes that it makes in each checkout, in order."""

import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache

from pathrule_hooks.clients.calls import ToolCall
from pathrule_hooks.guard.commits import Commit, commits_in
from pathrule_hooks.guard.parts import CallPart
from pathrule_hooks.guard.repository import Repository
from pathrule_hooks.knowledge.constraint_types import Before
from pathrule_hooks.shell.changes import Change
from pathrule_hooks.shell.commands import Command
from pathrule_hooks.shell.publishing import git_arguments, git_verb, new_repos, pushed_revisions
from pathrule_hooks.shell.script import Script
from pathrule_hooks.shell.spellings import pipeline_to
from pathrule_hooks.workspace.roots import relative_to, worktree_root


@dataclass(frozen=True)
class Edits:
    # Paths from the root. One that is deleted may be a folder.
    written: list[str]
    deleted: list[str]


@dataclass(frozen=True)
class Runs:
    """Commands with no edit or gate between them."""

    script: Script


@dataclass(frozen=True)
class Gate:
    """A moment by which requirements must be met."""

    before: Before
    # The top folder of the repo that is committed to or pushed from.
    top: str | None = None
    is_amending: bool = False
    commit: Commit | None = None
    # What a push sends, as `pushed_revisions` gives it.
    revisions: tuple[str, ...] = ()


Step = Edits | Runs | Gate


@dataclass(frozen=True)
class CheckoutSteps:
    root: str
    # As `CallPart.label`.
    label: str
    repository: Repository
    steps: list[Step]


@dataclass
class _Share:
    """What a call does in one checkout."""

    label: str
    commands: set[Command] = field(default_factory=set)
    changes: list[Change] = field(default_factory=list)


def steps_by_checkout(
    call: ToolCall, parts: list[CallPart], repository_at: Callable[[str], Repository]
) -> list[CheckoutSteps]:
    """Return a call's steps. A command belongs to the worktree that it runs in."""
    shares: dict[str, _Share] = {}

    @cache
    def root_of(folder: str, root: str) -> str:
        repository = repository_at(root)
        is_here = repository.top_of(folder) == repository.top
        return root if is_here else worktree_root(folder, root)

    for part in parts:
        shares.setdefault(part.root, _Share(part.label)).changes += part.changes
        for command in part.script.commands if part.script else ():
            root = root_of(command.folder, part.root)
            shares.setdefault(root, _Share(part.label)).commands.add(command)
    checkouts = []
    for root, share in shares.items():
        repository = repository_at(root)
        steps = _steps(repository, share, call.script)
        checkouts.append(CheckoutSteps(root, share.label, repository, steps))
    return checkouts


def _steps(repository: Repository, share: _Share, script: Script | None) -> list[Step]:
    root = repository.root
    # A pipeline's writes come before its commands, so that `lint | tee log` leaves nothing due.
    changes: dict[Command | None, list[Change]] = defaultdict(list)
    for change in share.changes:
        changes[pipeline_to(change.made_by)[0] if change.made_by else None].append(change)
    steps: list[Step] = [_edits(root, changes[None])] if None in changes else []
    if script is None:
        return steps
    is_here, top_at = cache(repository.is_used_from), repository.top_of
    made, commits = new_repos(script), commits_in(script, root)
    for command in script.commands:
        if command in changes:
            steps.append(_edits(root, changes[command]))
        folder, verb = command.folder, git_verb(command)
        # A folder that is unknown, or in no repo, gives a run the benefit of the doubt.
        if command not in share.commands or (top_at(folder) and not is_here(folder)):
            continue
        if verb in ("commit", "push") and is_here(folder) and not f"{folder}/".startswith(made):
            steps.append(_gate(command, top_at(folder), commits.get(command)))
        if steps and isinstance(steps[-1], Runs):
            steps[-1].script.commands.append(command)
        else:
            steps.append(Runs(replace(script, commands=[command])))
    return steps


def _gate(command: Command, top: str | None, commit: Commit | None) -> Gate:
    if commit:
        return Gate(Before.COMMIT, top, git_arguments(command).has("--amend"), commit)
    return Gate(Before.PUSH, top, revisions=pushed_revisions(command))


def _edits(root: str, changes: list[Change]) -> Edits:
    edits = Edits([], [])
    for change in changes:
        path = relative_to(root, change.path)
        if path is None or ".git" in path.split("/") or change.is_touch:
            continue
        # What a folder is overwritten with is unknown, and so is an archive's content.
        if change.is_deletion:
            edits.deleted.append(path)
        elif not os.path.isdir(change.path) and not path.endswith("…"):
            edits.written.append(path)
    return edits
