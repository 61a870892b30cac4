"""The instruction files that a repo has."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from pathrule_hooks.formats import native, region
from pathrule_hooks.formats.format import Format
from pathrule_hooks.formats.native import Instruction
from pathrule_hooks.formats.output import is_compiled
from pathrule_hooks.formats.registry import FORMATS
from pathrule_hooks.git import project_files
from pathrule_hooks.knowledge.kinds import HOME
from pathrule_hooks.knowledge.text import read_text
from pathrule_hooks.knowledge.workspace import is_inside

_NOT_OURS_TO_READ = {HOME, "node_modules"}


@dataclass(frozen=True)
class InstructionFile:
    root: str
    path: str
    folder: str
    format: Format

    def text(self) -> str:
        """What a person wrote in it."""
        text = read_text(Path(self.root, self.path)).text
        return region.without(self.path, text.encode()).decode()

    def pulls_in_files(self) -> bool:
        file = Path(self.root, self.path)
        names = re.findall(r"(?:^|\s)@([\w./~-]*\w)", self.text()) * (file.name == "CLAUDE.md")
        return any((file.parent / os.path.expanduser(name)).is_file() for name in names)

    def instruction(self) -> Instruction:
        return self.format.read(self.path, self.folder, self.text())


def find_sources(root: str) -> list[InstructionFile]:
    """Instruction files that people wrote: nothing compiled, ignored by git, or linked twice."""
    found: dict[str, InstructionFile] = {}
    paths = sorted(project_files(root), key=lambda path: os.path.islink(f"{root}/{path}"))
    for path in paths:
        if not path.endswith((".md", ".mdc", "rules")) or _NOT_OURS_TO_READ & set(path.split("/")):
            continue
        file = Path(root, path)
        for candidate in FORMATS.values():
            folder = native.match(candidate.paths, path)
            if folder is not None and is_inside(root, str(file)) and _has_own_text(file):
                found.setdefault(
                    os.path.realpath(file), InstructionFile(root, path, folder, candidate)
                )
    # Codex reads an override in place of its sibling.
    overridden = {
        s.path.replace(".override.md", ".md") for s in found.values() if ".override." in s.path
    }
    return sorted((s for s in found.values() if s.path not in overridden), key=lambda s: s.path)


def digest(text: str) -> str:
    return hashlib.sha256(text.strip().encode()).hexdigest()[:16]


def _has_own_text(file: Path) -> bool:
    data = file.read_bytes() if file.is_file() else b""
    own = region.without(str(file), data, strict=False)
    # A line such as `@AGENTS.md` only pulls in another file.
    return not is_compiled(data) and bool(re.sub(rb"(?m)^@\S+\s*$", b"", own).strip())
