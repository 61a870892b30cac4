"""Which files each of a script's commits takes. Paths are from the workspace's root."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from pathrule_hooks.guard.repository import GitStatus, with_folders
from pathrule_hooks.shell.commands import Command
from pathrule_hooks.shell.machine import UNKNOWN, Machine
from pathrule_hooks.shell.publishing import git_arguments, git_verb
from pathrule_hooks.shell.script import Script
from pathrule_hooks.shell.wildcards import has_wildcard
from pathrule_hooks.workspace.roots import relative_to

# With one of these, a command's operands do not say which files it takes.
_OPEN_OPTIONS = "-o -p --patch --interactive --pathspec-from-file"


@dataclass(frozen=True)
class Commit:
    """What a commit and the `git add`s before it name: files, folders and wildcards."""

    named: set[str] = field(default_factory=set)
    # Of these, only the files that git already tracks are taken.
    named_if_tracked: set[str] = field(default_factory=set)
    # False if it may take other files too, besides those that are already staged.
    is_known: bool = True

    def taken(self, files: Iterable[str], status: GitStatus) -> set[str]:
        """Return the files that the commit takes, as far as that is known."""
        files = set(files)
        tracked = _matching(self.named_if_tracked, files - status.untracked)
        return (files & status.staged) | _matching(self.named, files) | tracked

    def left_out(self, files: set[str], status: GitStatus) -> set[str]:
        """Return the files that the commit is known not to take."""
        # One that seems to take nothing must get its files in a way that we do not see.
        takes_some = self.named or self.named_if_tracked or status.staged
        return files - self.taken(files, status) if self.is_known and takes_some else set()


def commits_in(script: Script, root: str) -> dict[Command, Commit]:
    commits, commit = {}, Commit()
    for command in script.commands:
        is_add = command.program == "git" and command.words[1:2] in (["add"], ["stage"])
        if not is_add and git_verb(command) != "commit":
            continue
        paths = _paths_named(command, root, script.machine)
        adds_new_files = is_add and not git_arguments(command).has("-u --update")
        named = commit.named if adds_new_files else commit.named_if_tracked
        named.update(path for path in paths if path is not None)
        if None in paths or (is_add and not paths):
            commit = replace(commit, is_known=False)
        if not is_add:
            commits[command], commit = commit, Commit(is_known=commit.is_known)
    return commits


def _paths_named(command: Command, root: str, machine: Machine) -> list[str | None]:
    """Return the paths that a `git add` or a `git commit` names. None stands for unknown ones."""
    arguments = git_arguments(command)
    names = arguments.operands
    # A name such as `:!docs` changes what the others mean.
    if arguments.has(_OPEN_OPTIONS) or any(name.startswith(":") for name in names):
        return [None]
    takes_all = "-a --all" if command.words[1] == "commit" else "-A --all -u --update"
    if not names and arguments.has(takes_all):
        return [""]
    paths = ["" if UNKNOWN in name else machine.locate(command.folder, name) for name in names]
    return [_from_root(root, path) if path else None for path in paths]


def _from_root(root: str, path: str) -> str | None:
    return "" if root.startswith(f"{path}/") else relative_to(root, path)


def _matching(names: set[str], files: set[str]) -> set[str]:
    """Return the files at or below these names. As in git, a `*` also matches slashes."""
    wildcards = {name.replace("**/", "*") for name in names if has_wildcard(name)}
    # A folder may really be called `[id]`.
    wildcards |= {name.replace("[", "[[]") for name in wildcards}
    return {
        file
        for file in files
        for path in with_folders(file)
        if path in names or any(fnmatchcase(path, wildcard) for wildcard in wildcards)
    }
