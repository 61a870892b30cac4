"""The subjects of a tool call that concern git: committed files, and messages."""

import os
from functools import cache

from pathrule_hooks.guard.commits import commits_in
from pathrule_hooks.guard.repository import Repository
from pathrule_hooks.guard.subjects import read_file
from pathrule_hooks.guard.violations import Subject
from pathrule_hooks.knowledge.constraint_types import SubjectKind
from pathrule_hooks.knowledge.guarded_rule import GuardedRule
from pathrule_hooks.knowledge.scope import Scope, segments_of
from pathrule_hooks.shell.changes import Change
from pathrule_hooks.shell.publishing import messages_in, new_repos
from pathrule_hooks.shell.script import Script
from pathrule_hooks.workspace.roots import relative_to


def committed_subjects(
    repository: Repository, changes: list[tuple[str, Change]], rules: list[GuardedRule]
) -> list[Subject]:
    """Return the committed files that change. Git is asked only of paths that a rule may cover."""
    scopes = [one for rule in rules for one in rule.forbidden_paths(SubjectKind.COMMITTED_FILE)]
    by_path: dict[str, list[Change]] = {}
    for path, change in changes:
        if change.is_touch:
            continue
        at, is_folder = segments_of(path), os.path.isdir(f"{repository.root}/{path}")
        if any(one.covers(at) or (is_folder and one.reaches_below(at)) for one in scopes):
            by_path.setdefault(path, []).append(change)
    files = [file for file in repository.committed(by_path) if _is_changed(file, by_path)]
    return [Subject([file], kind=SubjectKind.COMMITTED_FILE) for file in files]


def _is_changed(file: str, by_path: dict[str, list[Change]]) -> bool:
    """Return whether a file changes by itself, or with a folder above it."""
    folder = file
    while folder:
        folder = os.path.dirname(folder)
        below = file[len(folder) :].lstrip("/")
        for change in by_path.get(folder, ()):
            is_copied_over = change.origin and os.path.lexists(f"{change.origin}/{below}")
            if change.is_deletion or change.is_recursive or is_copied_over:
                return True
    return file in by_path


def message_subjects(
    repository: Repository, script: Script, rules: list[GuardedRule]
) -> list[Subject]:
    """Return the script's messages for this repo, each with the paths that it is about."""
    is_here, made = cache(repository.is_used_from), new_repos(script)
    messages = [
        message
        for message in messages_in(script, read_file)
        if is_here(message.command.folder) and not f"{message.command.folder}/".startswith(made)
    ]
    needs_files = messages and any(rule.scope != Scope.of([]) for rule in rules)
    commits = commits_in(script, repository.root) if needs_files else {}
    subjects = []
    for message in messages:
        paths = [relative_to(repository.root, message.command.folder) or ""]
        if commit := commits.get(message.command):
            paths += commit.taken(repository.status.changed, repository.status)
        subjects.append(Subject(paths, message.text, kind=SubjectKind.MESSAGE))
    return subjects
