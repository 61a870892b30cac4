"""The guard's constraints applied to a git diff, which also covers shell writes and people."""

from pathlib import Path

from pathrule_hooks.errors import PathruleError
from pathrule_hooks.git import changed_paths, git, git_fields
from pathrule_hooks.guard.violations import Subject, judge
from pathrule_hooks.index.reader import Index
from pathrule_hooks.knowledge.kinds import HOME
from pathrule_hooks.knowledge.problems import Problem
from pathrule_hooks.knowledge.scope import segments_of

_SECONDS = 15.0


def check_diff(index: Index, root: str, ref: str | None) -> list[Problem]:
    """What is staged; or with `ref`, all that has changed since this branch left it."""
    rules = index.guarded_rules()
    scopes = [rule.scope for rule in rules]
    base = _fork_point(root, ref) if ref else "HEAD"
    changes = changed_paths(root, "diff", base if ref else "--cached")
    if ref:
        untracked = git_fields(root, "ls-files", "-z", "--others", "--exclude-standard")
        changes += [("A", path, path) for path in untracked]
    subjects = []
    for status, old, new in changes:
        # A rule spells out what it forbids.
        if new.startswith(f"{HOME}/"):
            continue
        if status in "RD":
            subjects.append(Subject([old], "", ""))
        if status != "D" and any(scope.covers(segments_of(new)) for scope in scopes):
            before = b"" if status == "A" else _blob(root, f"{base}:./{old}")
            after = _on_disk(Path(root, new)) if ref else _blob(root, f":./{new}")
            subjects.append(Subject([new], _text(before), _text(after), origin=old))
    verdict = judge(rules, subjects, _SECONDS)
    problems = [
        Problem(found.path, found.line or 1, found.explanation(), found.rule.is_strict)
        for found in verdict.violations
    ]
    # A gate that passes because it could not look is worse than one that fails.
    return sorted(problems) + [Problem(HOME, 0, text, True) for text in verdict.unchecked]


def _fork_point(root: str, ref: str) -> str:
    try:
        return git(root, "merge-base", "--end-of-options", ref, "HEAD").decode().strip()
    except PathruleError:
        raise PathruleError(
            f"`{ref}` is not a commit that shares history with HEAD",
            "Check the name. In CI, fetch the full history.",
        ) from None


def _blob(root: str, name: str) -> bytes:
    try:
        return git(root, "cat-file", "blob", name)
    except PathruleError:
        return b""  # a submodule


def _on_disk(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() and not file.is_symlink() else b""


def _text(data: bytes) -> str:
    return "" if b"\0" in data[:8000] else data.decode(errors="replace").replace("\r\n", "\n")
