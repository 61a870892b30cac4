"""What is wrong with a file, said so that a person can fix it."""

import os
from dataclasses import dataclass

from pathrule_hooks.errors import PathruleError
from pathrule_hooks.knowledge.workspace import relative_to


class Unreadable(PathruleError):
    """A file cannot be understood, so all of it is withheld."""

    def __init__(self, line: int, cause: str, fix: str = "") -> None:
        super().__init__(cause, fix)
        self.line = line


@dataclass(frozen=True, order=True)
class Problem:
    file: str
    line: int
    message: str
    is_error: bool = False

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''}: {self.message}"


def shown_path(root: str | None, path: str) -> str:
    """A path as people want to read it: from the workspace, where it is inside one."""
    inside = relative_to(root, path) if root else None
    return os.fsencode(inside or path).decode(errors="replace")
