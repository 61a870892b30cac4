"""Replacing imported sources with compiled output, where git can bring them back."""

from pathlib import Path

from pathrule_hooks.authoring.importing import KEPT, Outcome
from pathrule_hooks.authoring.manifest import Manifest
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.formats import region
from pathrule_hooks.git import git, project_files
from pathrule_hooks.knowledge.kinds import SKILL


def obstacle(outcome: Outcome, delivered: set[str]) -> str | None:
    """Why this source has to stay, if it does. `delivered` has the files of approved items."""
    source = outcome.source
    file = Path(source.root, source.path)
    if outcome.state == KEPT or not {f"{source.root}/{f}" for f in outcome.files} <= delivered:
        return "not all of its text is delivered as knowledge"
    if source.instruction().kind == SKILL:
        return "the client loads a skill only when it is needed"
    if source.pulls_in_files():
        return "it pulls in other files with @"
    if _is_ignored(source.root, source.format.own_files[-1:]):
        return "git would ignore the files that replace it"
    others = (
        Path(source.root, path) for path in project_files(source.root) if path.endswith(".md")
    )
    if any(other.is_symlink() and other.resolve() == file.resolve() for other in others):
        return "a symlink leads to it"
    return None if _is_committed(outcome) else "it has changes that are not committed"


def adopt(outcome: Outcome) -> None:
    source = outcome.source
    Path(source.root, source.path).unlink()
    # Whatever is written there next is new text, not a new version of what was imported.
    manifest = Manifest(source.root)
    manifest.sources.pop(source.path, None)
    manifest.save()


def _is_committed(outcome: Outcome) -> bool:
    """Our own region aside, since compiling may have added it."""
    source = outcome.source
    try:
        committed = git(source.root, "cat-file", "--filters", f"HEAD:./{source.path}")
    except PathruleError:
        return False
    own, now = (
        region.without(source.path, data).replace(b"\r\n", b"\n")
        for data in (committed, Path(source.root, source.path).read_bytes())
    )
    return own == now


def _is_ignored(root: str, patterns: tuple[str, ...]) -> bool:
    try:
        return bool(patterns and git(root, "check-ignore", patterns[0].replace("*", "any")))
    except PathruleError:
        return False
