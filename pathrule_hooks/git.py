"""Asking git about a checkout. Hooks never do."""

import os
import subprocess

from pathrule_hooks.errors import PathruleError


def git(folder: str, *arguments: str) -> bytes:
    try:
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=False)
    except FileNotFoundError:
        raise PathruleError("git is not on PATH", "Install git.") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise PathruleError(f"`git {arguments[0]}` failed in {folder}: {cause}")
    return done.stdout


def git_fields(folder: str, *arguments: str) -> list[str]:
    """The NUL-separated fields that a command prints with `-z`."""
    return [os.fsdecode(field) for field in git(folder, *arguments).split(b"\0") if field]


def project_files(root: str) -> list[str]:
    """Every file under `root` that git does not ignore; without git, all but the usual bulk."""
    try:
        listed = git_fields(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except PathruleError:
        listed = []
        for folder, folders, names in os.walk(root):
            folders[:] = [name for name in folders if name not in (".git", ".venv", "node_modules")]
            listed += [os.path.relpath(os.path.join(folder, name), root) for name in names]
    return sorted({path for path in listed if os.path.lexists(os.path.join(root, path))})


def changed_paths(folder: str, verb: str, *arguments: str) -> list[tuple[str, str, str]]:
    """The status letter, old path and new path of each change under `folder`, seen from there."""
    fields = iter(git_fields(folder, verb, "--name-status", "-z", "-M", "--relative", *arguments))
    changes = []
    for status in fields:
        letter, old = status.strip()[:1], next(fields)
        changes.append((letter, old, next(fields) if letter in "RC" else old))
    return changes
