"""The formats, and the instruction files that a repo has in them."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from pathrule_hooks.formats import claude_code, codex, copilot, cursor, native, region, windsurf
from pathrule_hooks.formats.native import Instruction
from pathrule_hooks.formats.output import MARKER, Compilation
from pathrule_hooks.git import project_files
from pathrule_hooks.knowledge.kinds import HOME
from pathrule_hooks.knowledge.text import read_text
from pathrule_hooks.knowledge.workspace import is_inside


class Format(Protocol):
    """What a format's module provides."""

    NAME: str
    TITLE: str
    # A regular expression for its files' paths, from the folder that they govern.
    SOURCES: str

    @property
    def OWN_FILES(self) -> tuple[str, ...]: ...  # noqa: N802
    def read(self, path: str, folder: str, text: str) -> Instruction: ...
    def compile_files(self, compilation: Compilation) -> dict[str, str]: ...


_ALL: tuple[Format, ...] = (codex, claude_code, cursor, copilot, windsurf)
FORMATS = {found.NAME: found for found in _ALL}
_NOT_OURS_TO_READ = {HOME, "node_modules"}


@dataclass(frozen=True)
class Source:
    root: str
    path: str
    folder: str
    format: Format

    def text(self) -> str:
        """What a person wrote in it."""
        text = read_text(Path(self.root, self.path)).text
        return region.without(self.path, text.encode()).decode()

    def instruction(self) -> Instruction:
        return self.format.read(self.path, self.folder, self.text())


def find_sources(root: str) -> list[Source]:
    """Instruction files that people wrote: nothing compiled, ignored by git, or linked twice."""
    found: dict[str, Source] = {}
    paths = sorted(project_files(root), key=lambda path: os.path.islink(f"{root}/{path}"))
    for path in paths:
        if not path.endswith((".md", ".mdc", "rules")) or _NOT_OURS_TO_READ & set(path.split("/")):
            continue
        file = Path(root, path)
        for candidate in FORMATS.values():
            folder = native.match(candidate.SOURCES, path)
            if folder is not None and is_inside(root, str(file)) and _has_own_text(file):
                found.setdefault(os.path.realpath(file), Source(root, path, folder, candidate))
    # Codex reads an override in place of its sibling.
    overridden = {
        s.path.replace(".override.md", ".md") for s in found.values() if ".override." in s.path
    }
    return sorted((s for s in found.values() if s.path not in overridden), key=lambda s: s.path)


def is_compiled(data: bytes) -> bool:
    """Whether the whole file is ours: our marker comes first, after any front matter."""
    header = rb"(?s)(?:---\r?\n.*?\n---\r?\n)?"
    return re.match(header + re.escape(MARKER.encode()), data) is not None


def digest(text: str) -> str:
    return hashlib.sha256(text.strip().encode()).hexdigest()[:16]


def _has_own_text(file: Path) -> bool:
    data = file.read_bytes() if file.is_file() else b""
    own = data.partition(region.BEGIN)[0] + data.partition(region.END)[2]
    # A line such as `@AGENTS.md` only pulls in another file.
    return not is_compiled(data) and bool(re.sub(rb"(?m)^@\S+\s*$", b"", own).strip())
