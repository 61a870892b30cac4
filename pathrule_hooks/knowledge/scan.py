"""Listing knowledge files and noticing when any of them changes, with `stat` alone."""

from __future__ import annotations

import os
import time
from stat import S_ISDIR, S_ISREG
from zlib import crc32

from pathrule_hooks import folders
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.fast.fingerprints import fingerprint
from pathrule_hooks.knowledge.kinds import (
    CONFIG,
    FOLDERS,
    HOME,
    IMPORTS,
    PREFERENCE,
    PROPOSED,
    SHARED_KINDS,
    SKILL,
)
from pathrule_hooks.knowledge.stamps import names_in, plain_stamps, stamp_of
from pathrule_hooks.knowledge.workspace import is_inside

MAX_FILES = 50_000
SUFFIXES = (".md", ".mdc", ".markdown")


class KnowledgeFile:
    __slots__ = ("kind", "name", "path", "stamp")

    def __init__(self, kind: str, name: str, path: str, stamp: int) -> None:
        self.kind = kind
        self.name = name
        self.path = path
        self.stamp = stamp


class Scan:
    """One look at a workspace's knowledge and the user's own; with `proposed`, at what waits."""

    def __init__(self, root: str | None, *, proposed: bool = False) -> None:
        self.root = root
        self.started_at = time.time()
        self.skipped: list[tuple[str, str]] = []
        self.ignored: list[str] = []
        self.configs: list[str] = []
        # Kind, the kind's folder, the folder listed, and a stamp for each file name in it.
        self._listings: list[tuple[str, str, str, dict[str, int]]] = []
        self._visited: set[tuple[int, int]] = set()
        self._count = 0
        self._has_proposals = False
        below = f"/{PROPOSED}" if proposed else ""
        if root is not None:
            self._visit_home(f"{root}/{HOME}{below}", SHARED_KINDS, root)
        self._visit_home(folders.current().config + below, (PREFERENCE,), None)

    def signature(self) -> str:
        """Changes whenever a file is added, removed, renamed or written."""
        parts = [f"{path}{stamp_of(path)}" for path in self.configs]
        parts += [path for path, _ in self.skipped]
        for _, _, folder, stamps in self._listings:
            names = crc32(os.fsencode("/".join(stamps)))
            parts.append(f"{folder}:{names}:{hash(tuple(stamps.values()))}")
        return fingerprint("\n".join(parts))

    def count_proposals(self) -> int:
        return len(Scan(self.root, proposed=True).files()) if self._has_proposals else 0

    def files(self) -> list[KnowledgeFile]:
        """Every item's file. Where stems clash within a kind, the sub-folder joins the name."""
        by_stem: dict[tuple[str, str], list[KnowledgeFile]] = {}
        for kind, top, folder, stamps in self._listings:
            for file_name, stamp in stamps.items():
                path = f"{folder}/{file_name}"
                name = path[len(top) + 1 :].rpartition(".")[0]
                if kind == SKILL and name.lower().endswith("/skill"):
                    name = name[: -len("/skill")]
                stem = name.rpartition("/")[2].lower()
                by_stem.setdefault((kind, stem), []).append(KnowledgeFile(kind, name, path, stamp))
        for namesakes in by_stem.values():
            _settle_names(namesakes)
        found = [file for namesakes in by_stem.values() for file in namesakes]
        return sorted(found, key=lambda file: file.path)

    def _visit_home(self, home: str, kinds: tuple[str, ...], boundary: str | None) -> None:
        try:
            names = sorted(os.listdir(home))
        except OSError:
            return
        kind_in = {FOLDERS[kind]: kind for kind in kinds}
        for name in names:
            path, word = f"{home}/{name}", name.lower()
            if word == PROPOSED:
                self._has_proposals = True
            elif word != CONFIG and word not in kind_in:
                if boundary and not name.startswith(".") and word not in ("readme.md", IMPORTS):
                    self.ignored.append(path)
            elif self._leaves(path, boundary):
                continue
            elif word == CONFIG:
                self.configs.append(path)
            else:
                self._visit(kind_in[word], path, path, boundary)

    def _visit(self, kind: str, top: str, folder: str, boundary: str | None) -> None:
        try:
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        except OSError as error:
            self.skipped.append((folder, f"cannot be listed ({error.strerror})"))
            return
        try:
            status = os.fstat(descriptor)
            if (status.st_dev, status.st_ino) in self._visited:
                return
            self._visited.add((status.st_dev, status.st_ino))
            names = names_in(descriptor, status)
            self._count_files(len(names))
            if kind == SKILL and folder != top:
                # The other files of a skill's own folder are its resources.
                names = [name for name in names if name.lower() == "skill.md"] or names
            stamps, inner = self._stat_all(folder, descriptor, names, boundary)
        finally:
            os.close(descriptor)
        self._listings.append((kind, top, folder, stamps))
        for name in sorted(inner):
            self._visit(kind, top, f"{folder}/{name}", boundary)

    def _stat_all(
        self, folder: str, descriptor: int, names: list[str], boundary: str | None
    ) -> tuple[dict[str, int], list[str]]:
        """Stamps by name, and the sub-folders."""
        found = plain_stamps(descriptor, names)
        stamps, inner = dict(zip(names, found, strict=True)), []
        for name in () if all(found) else [name for name in names if not stamps[name]]:
            del stamps[name]
            path = f"{folder}/{name}"
            if name[0] == "." or self._leaves(path, boundary):
                continue
            try:
                mode = os.stat(path).st_mode
            except OSError as error:
                self.skipped.append((path, f"cannot be read ({error.strerror})"))
                continue
            if S_ISDIR(mode):
                inner.append(name)
            elif S_ISREG(mode) and name.lower().endswith(SUFFIXES):
                stamps[name] = stamp_of(path)
            else:
                self.ignored.append(path)
        return stamps, inner

    def _leaves(self, path: str, boundary: str | None) -> bool:
        if boundary is None or not os.path.islink(path) or is_inside(boundary, path):
            return False
        self.skipped.append((path, "is a symlink that leaves the workspace. Copy the file in"))
        return True

    def _count_files(self, more: int) -> None:
        self._count += more
        if self._count > MAX_FILES:
            raise PathruleError(
                f"{self.root}/{HOME} holds more than {MAX_FILES:,} files",
                "Move what is not knowledge out of it.",
            )


def _settle_names(namesakes: list[KnowledgeFile]) -> None:
    if len(namesakes) == 1:
        namesakes[0].name = namesakes[0].name.rpartition("/")[2]
        return
    taken: set[str] = set()
    for file in sorted(namesakes, key=lambda file: (len(file.path), file.path)):
        if file.name in taken:
            file.name += "." + file.path.rpartition("/")[2]
        taken.add(file.name)
