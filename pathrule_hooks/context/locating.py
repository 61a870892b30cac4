"""Where a request is made from, and which paths it means."""

import os
from dataclasses import dataclass

from pathrule_hooks.knowledge.workspace import relative_to, require_root, root_for


@dataclass(frozen=True)
class Location:
    """All absolute."""

    root: str
    cwd: str
    paths: list[str]


def locate(start: str, cwd: str, paths: list[str]) -> Location:
    """For a caller on this machine, whose session began in `start`."""
    working = os.path.normpath(os.path.join(start, cwd))
    root = root_for(working, require_root(start))
    return Location(root, working, [_resolve(path, working, root) for path in paths])


def locate_remotely(root: str, cwd: str, paths: list[str]) -> Location:
    """For a caller elsewhere, who can only ever mean the served checkout."""
    working = os.path.normpath(os.path.join(root, cwd))
    if relative_to(root, working) is None:
        # The caller's own checkout: its paths mean the same files in ours.
        paths = [os.path.relpath(p, working) if os.path.isabs(p) else p for p in paths]
        working = root
    return Location(root, working, [_resolve(path, working, root) for path in paths])


def _resolve(path: str, working: str, root: str) -> str:
    """From the working folder, unless only the root has its first part, as in `/api/billing`."""
    own, first = os.path.join(working, path), path.lstrip("/").partition("/")[0]
    is_own = relative_to(root, own) is not None and (
        path.startswith("/") or os.path.lexists(f"{working}/{first}")
    )
    return f"{root}/{path}" if not is_own and os.path.lexists(f"{root}/{first}") else own
