"""Folders with a sub-folder for each kind: `.pathrule/`, the user's own, and their `proposed/`."""

from __future__ import annotations

import os
from stat import S_ISDIR, S_ISREG
from zlib import crc32

from pathrule_hooks import folders
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.knowledge.kinds import (
    CONFIG,
    FOLDERS,
    HOME,
    IMPORTS,
    PERSONAL_KINDS,
    PROPOSED,
    SHARED_KINDS,
    SKILL,
)
from pathrule_hooks.knowledge.sources.source import KnowledgeFile, Listing, Skipped, Source
from pathrule_hooks.knowledge.stamps import names_in, plain_stamps, stamp_of
from pathrule_hooks.knowledge.workspace import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.knowledge.items import Item

MAX_FILES = 50_000
_EXPECTED = ("readme.md", IMPORTS, PROPOSED)
SUFFIXES = (".md", ".mdc", ".markdown")


def workspace_home(root: str | None, below: str = "") -> Home:
    return Home(f"{root}/{HOME}{below}" if root else None, SHARED_KINDS, root)


def personal_home(_root: str | None, below: str = "") -> Home:
    return Home(folders.current().config + below, PERSONAL_KINDS, None)


def own_files(root: str | None) -> Listing:
    """The knowledge that we may write to."""
    return Listing(root, [workspace_home(root), personal_home(root)])


def proposed_files(root: str | None) -> Listing:
    return Listing(root, [home(root, f"/{PROPOSED}") for home in (workspace_home, personal_home)])


class Home(Source):
    def __init__(self, folder: str | None, kinds: tuple[str, ...], boundary: str | None) -> None:
        """Symlinks may not leave `boundary`."""
        self.skipped: list[Skipped] = []
        self.ignored: list[str] = []
        self.configs: list[str] = []
        self._folder = folder
        self._boundary = boundary
        # Kind, the kind's folder, the folder listed, and a stamp for each file name in it.
        self._listings: list[tuple[str, str, str, dict[str, int]]] = []
        self._visited: set[tuple[int, int]] = set()
        self._count = 0
        if folder is not None:
            self._visit_home(folder, kinds)

    def signature(self) -> str:
        parts = [f"{path}{stamp_of(path)}" for path in self.configs]
        parts += [skipped.path for skipped in self.skipped]
        for _, _, folder, stamps in self._listings:
            names = crc32(os.fsencode("/".join(stamps)))
            parts.append(f"{folder}:{names}:{hash(tuple(stamps.values()))}")
        return "\n".join(parts)

    def files(self) -> list[KnowledgeFile]:
        by_stem: dict[tuple[str, str], list[KnowledgeFile]] = {}
        for kind, top, folder, stamps in self._listings:
            for file_name, stamp in stamps.items():
                path = f"{folder}/{file_name}"
                name = path[len(top) + 1 :].rpartition(".")[0]
                if kind == SKILL and name.lower().endswith("/skill"):
                    name = name[: -len("/skill")]
                namesakes = by_stem.setdefault((kind, name.rpartition("/")[2].lower()), [])
                namesakes.append(KnowledgeFile(self, kind, name, path, stamp))
        return [file for namesakes in by_stem.values() for file in _named_apart(namesakes)]

    def load(self, file: KnowledgeFile) -> Item:
        from pathrule_hooks.knowledge.items import read_item

        return read_item(file)

    def _visit_home(self, home: str, kinds: tuple[str, ...]) -> None:
        try:
            names = sorted(os.listdir(home))
        except OSError:
            return
        kind_in = {FOLDERS[kind]: kind for kind in kinds}
        for name in names:
            path, word = f"{home}/{name}", name.lower()
            if word != CONFIG and word not in kind_in:
                if self._boundary and name[0] != "." and word not in _EXPECTED:
                    self.ignored.append(path)
            elif self._leaves(path):
                continue
            elif word == CONFIG:
                self.configs.append(path)
            else:
                self._visit(kind_in[word], path, path)

    def _visit(self, kind: str, top: str, folder: str) -> None:
        try:
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        except OSError as error:
            self.skipped.append(Skipped(folder, f"cannot be listed ({error.strerror})"))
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
            stamps, inner = self._stat_all(folder, descriptor, names)
        finally:
            os.close(descriptor)
        self._listings.append((kind, top, folder, stamps))
        for name in sorted(inner):
            self._visit(kind, top, f"{folder}/{name}")

    def _stat_all(
        self, folder: str, descriptor: int, names: list[str]
    ) -> tuple[dict[str, int], list[str]]:
        """Stamps by name, and the sub-folders."""
        found = plain_stamps(descriptor, names)
        stamps, inner = dict(zip(names, found, strict=True)), []
        for name in () if all(found) else [name for name in names if not stamps[name]]:
            del stamps[name]
            path = f"{folder}/{name}"
            if name[0] == "." or self._leaves(path):
                continue
            try:
                mode = os.stat(path).st_mode
            except OSError as error:
                self.skipped.append(Skipped(path, f"cannot be read ({error.strerror})"))
                continue
            if S_ISDIR(mode):
                inner.append(name)
            elif S_ISREG(mode) and name.lower().endswith(SUFFIXES):
                stamps[name] = stamp_of(path)
            else:
                self.ignored.append(path)
        return stamps, inner

    def _leaves(self, path: str) -> bool:
        boundary = self._boundary
        if boundary is None or not os.path.islink(path) or is_inside(boundary, path):
            return False
        self.skipped.append(
            Skipped(path, "is a symlink that leaves the workspace. Copy the file in")
        )
        return True

    def _count_files(self, more: int) -> None:
        self._count += more
        if self._count > MAX_FILES:
            raise PathruleError(
                f"{self._folder} holds more than {MAX_FILES:,} files",
                "Move what is not knowledge out of it.",
            )


def _named_apart(namesakes: list[KnowledgeFile]) -> list[KnowledgeFile]:
    """Only where stems clash within a kind does the sub-folder join the name."""
    if len(namesakes) == 1:
        file = namesakes[0]
        return [file.replace(name=file.name.rpartition("/")[2])] if "/" in file.name else namesakes
    named: dict[str, KnowledgeFile] = {}
    for file in sorted(namesakes, key=lambda file: (len(file.path), file.path)):
        name = f"{file.name}.{os.path.basename(file.path)}" if file.name in named else file.name
        named[name] = file.replace(name=name)
    return list(named.values())
