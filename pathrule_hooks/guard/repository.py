"""What the guard asks git while a tool call waits. Paths are from the workspace's root."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from pathrule_hooks.errors import PathruleError
from pathrule_hooks.git import GitTimeout, git, git_fields
from pathrule_hooks.workspace.git_layout import git_folder, git_root
from pathrule_hooks.workspace.roots import relative_to, worktree_root

_SECONDS = 3.0
_NAMES = ("--name-only", "--no-renames", "--relative", "-z")
_RECENT = "--max-count=1000"
# Git records a remote's default branch as its HEAD, but only in a clone.
_DEFAULT_BRANCHES = ("HEAD", "main", "master", "trunk")
_STATUS = "status --porcelain=v2 -z --branch --no-ahead-behind --no-renames -uall -- .".split()
# By the first letter of an entry in that status, how many fields stand before its path.
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


@dataclass
class GitStatus:
    # The current commit, or "" if there is none.
    head: str = ""
    # The files that differ from it, staged or not. The other sets are parts of this one.
    changed: set[str] = field(default_factory=set)
    staged: set[str] = field(default_factory=set)
    untracked: set[str] = field(default_factory=set)
    # Those whose deletion is staged. After `git rm --cached`, one is still on disk.
    removed: set[str] = field(default_factory=set)


class Repository:
    """The repo that holds a workspace. Outside a repo, nothing is committed, changed or ignored.

    A method raises `PathruleError` if there is a repo and git does not answer.
    """

    def __init__(self, root: str) -> None:
        self.root = root
        self._answers: dict[tuple[str, ...], list[str] | PathruleError] = {}
        self._is_ignored: dict[str, bool] = {}
        self._tops: dict[str, str | None] = {}

    @cached_property
    def top(self) -> str | None:
        return self.top_of(self.root)

    @cached_property
    def head(self) -> str:
        """The current commit, or "" if git names none. Unlike `status`, it reads no files."""
        try:
            return (
                git(self.root, "rev-parse", "--verify", "HEAD", timeout=_SECONDS).decode().strip()
            )
        except PathruleError:
            return ""

    @cached_property
    def status(self) -> GitStatus:
        status = GitStatus()
        # Git gives these paths from the top.
        depth = os.path.realpath(self.root).removeprefix(self.top or "").count("/")
        for entry in self._ask("--no-optional-locks", *_STATUS):
            if entry.startswith("# branch.oid "):
                status.head = entry.split()[-1].replace("(initial)", "")
            elif count := _FIELDS_BEFORE_PATH.get(entry[0]):
                path = entry.split(" ", count)[-1].split("/", depth)[-1]
                status.changed.add(path)
                if entry[0] == "?":
                    status.untracked.add(path)
                elif entry[2] != ".":
                    status.staged.add(path)
                if entry.startswith("1 D"):
                    status.removed.add(path)
        return status

    @cached_property
    def is_merging(self) -> bool:
        return self.top is not None and os.path.exists(f"{git_folder(self.top)}/MERGE_HEAD")

    def top_of(self, path: str) -> str | None:
        """Return the top folder of the git checkout that holds a path. It may be another one."""
        if path not in self._tops:
            self._tops[path] = git_root(os.path.realpath(path))
        return self._tops[path]

    def is_used_from(self, folder: str) -> bool:
        """Return whether a folder is in this checkout, or in a repo within the workspace."""
        if self.top and self.top_of(folder) == self.top:
            return True
        is_inside = relative_to(self.root, folder) is not None
        return is_inside and worktree_root(folder, self.root) == self.root

    def committed(self, paths: Collection[str]) -> list[str]:
        """Return the files of the current commit that are at or below these paths."""
        if not paths:
            return []
        listing = ("--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only", "HEAD", "--")
        try:
            return self._ask(*listing, *(path or "." for path in paths))
        except PathruleError:
            if self._ask("rev-parse", "--revs-only", "HEAD"):
                raise
            return []  # there is no commit yet

    def changed_since(self, commit: str) -> set[str]:
        """Return the files that are new, or differ from a commit. From "", all files differ."""
        if commit == self.status.head:
            return self.status.changed
        listing = ("diff", *_NAMES, commit, "--") if commit else ("ls-files", "-z")
        return self.status.untracked.union(self._ask("--no-optional-locks", *listing))

    def in_last_commit(self) -> list[str]:
        return self._in_commits("-1", "HEAD")

    def in_own_commits(self, base: str) -> list[str]:
        """Return the files in the commits since one, without those that a pull has brought."""
        if base == self.status.head:
            return []
        return self._in_commits(_RECENT, "HEAD", "--not", "--remotes", *base.split())

    def tips(self, revisions: Collection[str]) -> list[str]:
        """Return the commits that a push names. A branch that its call makes starts at HEAD."""
        found = "".join(self._ask("rev-parse", "--revs-only", *revisions)).split()
        return found or (self.status.head.split() if revisions else [])

    def unpushed(self, tips: list[str]) -> list[str]:
        """Return the files in those commits of these branches that no remote has."""
        return self._in_commits(_RECENT, *tips, "--not", "--remotes") if tips else []

    def differing(self, base: str, tip: str) -> list[str]:
        return self._ask("diff", *_NAMES, base, tip, "--")

    def written_on_branches(self, tips: list[str]) -> list[str]:
        """Return the files that these branches add or change, beyond the default branch."""
        since = ("--diff-filter=d", _RECENT, *tips, "--not")
        if remote := self._refs(*(f"refs/remotes/*/{name}" for name in _DEFAULT_BRANCHES)):
            return self._in_commits(*since, *remote)
        local = self._refs(*(f"refs/heads/{name}" for name in _DEFAULT_BRANCHES))
        return (local and self._in_commits(*since, *local)) or self._in_commits(*since, "--remotes")

    def ignored(self, paths: Collection[str]) -> set[str]:
        paths = set(paths) - self.status.changed
        if unknown := [path for path in paths if path not in self._is_ignored]:
            found = self._check_ignore(unknown)
            self._is_ignored |= {path: f"./{path}" in found for path in unknown}
        return {path for path in paths if self._is_ignored[path]}

    def _check_ignore(self, paths: list[str]) -> list[str]:
        given = b"".join(os.fsencode(f"./{path}\0") for path in paths)
        try:
            found = git(self.root, "check-ignore", "-z", "--stdin", given=given, timeout=_SECONDS)
        except GitTimeout:
            raise
        except PathruleError:
            return []  # git also fails when none is ignored
        return os.fsdecode(found).split("\0")

    def _refs(self, *patterns: str) -> list[str]:
        return "".join(self._ask("for-each-ref", "--format=%(objectname)", *patterns)).split()

    def _in_commits(self, *revisions: str) -> list[str]:
        return self._ask("log", "--format=", *_NAMES, *revisions, "--") if self.status.head else []

    def _ask(self, *arguments: str) -> list[str]:
        if self.top and arguments not in self._answers:
            try:
                self._answers[arguments] = git_fields(self.root, *arguments, timeout=_SECONDS)
            except PathruleError as error:  # or each rule would wait for the same timeout
                self._answers[arguments] = error
        answer = self._answers.get(arguments, [])
        if isinstance(answer, PathruleError):
            raise answer
        return answer


def with_folders(path: str) -> list[str]:
    """Return a path and each folder above it. The root is ""."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]
