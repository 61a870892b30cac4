"""Knowledge that still parses but has gone bad."""

import os
from collections import Counter, defaultdict
from functools import cached_property

from pathrule_hooks.authoring.file_finder import FileFinder
from pathrule_hooks.authoring.similarity import near_duplicates
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.git import changed_paths, project_files
from pathrule_hooks.knowledge.findings import changed_files
from pathrule_hooks.knowledge.items import Item
from pathrule_hooks.knowledge.kinds import FOLDERS, PERSONAL_KINDS, SHARED_KINDS
from pathrule_hooks.knowledge.problems import Problem, shown_path
from pathrule_hooks.knowledge.scope import Scope, segments_of
from pathrule_hooks.knowledge.sources.source import Listing

_RENAMING_COMMITS = 300
_PLACES_TRIED = 20


def ignored_files(scan: Listing) -> list[Problem]:
    folders = ", ".join(f"{FOLDERS[kind]}/" for kind in SHARED_KINDS)
    message = f"it is not read. Knowledge is a .md file in {folders}."
    return [Problem(shown_path(scan.root, path), 0, message) for path in scan.ignored]


def rot(root: str, items: list[Item]) -> list[Problem]:
    shared = [item for item in items if item.kind not in PERSONAL_KINDS]
    tree = _Tree(root)
    found: list[tuple[Item, str]] = []
    for item in shared:
        if changed := changed_files(root, item.files):
            found.append((item, f"it is stale and withheld: {', '.join(changed)} changed since."))
        for path in item.paths:
            if not path.startswith("!") and not tree.has(path):
                moved = tree.new_place(path)
                hint = f"It was renamed to `{moved}`." if moved else "Correct or remove it."
                found.append((item, f"the path `{path}` matches no file. {hint}"))
    # Teams mirror their instruction files on purpose, and no passage is sent twice.
    found += [
        (item, f"it is a near duplicate of {twin.key}. Merge them.")
        for item, twin in near_duplicates([item for item in shared if not item.read_from])
    ]
    return [Problem(shown_path(root, item.file), 0, message) for item, message in found]


class _Tree:
    def __init__(self, root: str) -> None:
        self._root = root
        self._files = FileFinder([segments_of(path) for path in project_files(root)])
        self._answers: dict[str, bool] = {}

    def has(self, pattern: str) -> bool:
        if pattern not in self._answers:
            is_listed = any(map(self._files.has, Scope.of([pattern]).included))
            self._answers[pattern] = is_listed or self._is_ignored_but_there(pattern)
        return self._answers[pattern]

    def new_place(self, pattern: str) -> str | None:
        """Where git saw the pattern's files go, through any number of renames."""
        parts = pattern.split("/")
        depth = next((at for at, part in enumerate(parts) if set(part) & set("*?{")), len(parts))
        starts = self._moves.get(tuple(parts[:depth]), Counter()).most_common(_PLACES_TRIED)
        places = ("/".join([*start, *parts[depth:]]) for start, _ in starts)
        return next(filter(self.has, places), None)

    def _is_ignored_but_there(self, pattern: str) -> bool:
        path = f"{self._root}/{pattern}"
        return os.path.isfile(path) or any(names for _, _, names in os.walk(path))

    def _latest(self, path: str) -> str:
        seen = {path}
        while self._renames.get(path, path) not in seen:
            path = self._renames[path]
            seen.add(path)
        return path

    @cached_property
    def _moves(self) -> dict[tuple[str, ...], Counter[tuple[str, ...]]]:
        """For each renamed file and each folder above it, where its files are now."""
        moves: dict[tuple[str, ...], Counter[tuple[str, ...]]] = defaultdict(Counter)
        for path in self._renames:
            old, new = path.split("/"), self._latest(path).split("/")
            for below in range(min(len(old), len(new))):
                moves[tuple(old[: len(old) - below])][tuple(new[: len(new) - below])] += 1
        return moves

    @cached_property
    def _renames(self) -> dict[str, str]:
        history = ("log", f"-{_RENAMING_COMMITS}", "--reverse", "--format=")
        try:
            return {
                old: new
                for arguments in (history, ("diff", "HEAD"))
                for _, old, new in changed_paths(self._root, *arguments, "--diff-filter=R")
            }
        except PathruleError:
            return {}
