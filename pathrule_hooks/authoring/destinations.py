"""Where knowledge is written, and the lock that every writer takes."""

import os
from collections.abc import Container
from pathlib import Path

from pathrule_hooks import folders
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.fast.atomic import save_user_file
from pathrule_hooks.fast.locks import Lock
from pathrule_hooks.knowledge.kinds import FOLDERS, HOME, PERSONAL_KINDS, PROPOSED
from pathrule_hooks.knowledge.workspace import is_inside


def writers_lock() -> Lock:
    """One for the user, since preferences are shared by all workspaces."""
    return Lock(f"{folders.current().state}/knowledge.lock")


def home_of(root: str | None, kind: str) -> Path:
    if kind in PERSONAL_KINDS:
        return Path(folders.current().config)
    if root is None:
        raise PathruleError(f"there is no {HOME}/ here", "Run `pathrule init` in your repo.")
    return Path(root, HOME)


def file_for(root: str | None, kind: str, name: str, *, proposed: bool = False) -> Path:
    return home_of(root, kind) / (PROPOSED if proposed else "") / FOLDERS[kind] / f"{name}.md"


def free_name(
    root: str | None, kind: str, name: str, taken: set[str], own: Container[Path] = ()
) -> str:
    """`name`, or `name-2` and so on when that belongs to an item or file that is not in `own`."""
    candidate, number = name, 1
    while (file := file_for(root, kind, candidate)) not in own and (
        candidate.lower() in taken or os.path.lexists(file)
    ):
        number += 1
        candidate = f"{name}-{number}"
    return candidate


def save(root: str | None, path: Path, data: bytes) -> None:
    """Write a knowledge file, but never through a symlink that leaves the workspace."""
    is_personal = path.is_relative_to(folders.current().config)
    if not is_personal and not (root and is_inside(root, str(path))):
        raise PathruleError(
            f"{path} leads out of the workspace", "Replace the symlink with a real folder."
        )
    save_user_file(path, data)
