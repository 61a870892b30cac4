"""Applying constraints to changes. The guard and `pathrule check --diff` share it."""

from __future__ import annotations

import os

from pathrule_hooks.fast import json
from pathrule_hooks.fast.frozen import Frozen
from pathrule_hooks.guard.matching import Search, new_matches
from pathrule_hooks.knowledge.scope import Scope, fold, segments_of, split_outside_braces
from pathrule_hooks.knowledge.workspace import relative_to
from pathrule_hooks.selection.block import escape
from pathrule_hooks.shell.changes import Change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.index.reader import GuardedRule

_MAX_FILE_BYTES = 32 * 1024 * 1024
_SHOWN = 400


class Subject(Frozen):
    """A file before and after a change, or a command with the paths that it runs on."""

    paths: list[str]
    before: str
    after: str
    is_command: bool = False
    # Where `before` was: elsewhere for a moved or copied file, and None outside the workspace.
    origin: str | None = None

    @property
    def file(self) -> str:
        return "" if self.is_command else self.paths[0]

    def texts_for(self, scope: Scope) -> tuple[str, str]:
        """Text that comes in from outside a rule's paths is new to that rule."""
        was_governed = self.origin is not None and scope.covers(segments_of(self.origin))
        return self.before if was_governed else "", self.after


class Violation(Frozen):
    rule: GuardedRule
    message: str
    # Empty for a command.
    path: str
    line: int
    found: str

    def explanation(self) -> str:
        if not self.path:
            what = f"running `{self.found}`"
        else:
            what = (
                f"adding `{self.found}` to {self.path}" if self.found else f"changing {self.path}"
            )
        strength = "strict" if self.rule.is_strict else "advisory"
        return escape(
            f'{what[:_SHOWN]} breaks the {strength} rule "{self.rule.title[:_SHOWN]}" '
            f"({self.rule.key}). {self.message[: 2 * _SHOWN]}"
        )


class Verdict(Frozen):
    violations: list[Violation]
    # Constraints that ran out of time. They block nothing.
    unchecked: list[str]


def judge(rules: list[GuardedRule], subjects: list[Subject], seconds: float) -> Verdict:
    violations: list[Violation] = []
    unchecked: list[str] = []
    searches: list[tuple[GuardedRule, str, list[Subject], Search]] = []
    for rule in rules:
        scope = rule.scope
        governed = [s for s in subjects if any(scope.covers(segments_of(p)) for p in s.paths)]
        for ban in rule.bans:
            chosen = [s for s in governed if s.is_command == (ban.type == "forbid_command")]
            if ban.type == "forbid_path":
                forbidden = _forbidden_paths(ban.pattern)
                violations += [
                    Violation(rule, ban.message, subject.file, 0, "")
                    for subject in chosen
                    if forbidden.covers(segments_of(subject.paths[0]))
                ]
            elif chosen:
                search = Search(ban.pattern, [subject.texts_for(scope) for subject in chosen])
                searches.append((rule, ban.message, chosen, search))
    results = new_matches([search for *_, search in searches], seconds)
    for (rule, message, chosen, search), matches in zip(searches, results, strict=True):
        if matches is None:
            unchecked.append(
                f"`{search.pattern[:_SHOWN]}` in {rule.key} took too long and was not checked. "
                "Simplify the pattern."
            )
        for position, line, found in matches or ():
            violations.append(Violation(rule, message, chosen[position].file, line, found))
    return Verdict(violations, unchecked)


def subjects_of(root: str, path: str, change: Change, rules: list[GuardedRule]) -> list[Subject]:
    if change.new is None:
        return [Subject([gone], "", "") for gone in (path, *_forbidden_inside(root, path, rules))]
    before, after = _whole_texts(change, change.new.replace("\r\n", "\n"))
    origin = relative_to(root, change.origin) if change.origin else path
    return [Subject([path], before, after, origin=origin)]


def _whole_texts(change: Change, new: str) -> tuple[str, str]:
    """The whole file before and after, so that an edit is judged in its place."""
    on_disk = _read(change.origin or change.path)
    if change.notebook_cell is not None:
        return _cell_source(on_disk, change.notebook_cell), new
    if change.old is None:
        return on_disk, new
    old = change.old.replace("\r\n", "\n")
    if old and old in on_disk:
        return on_disk, on_disk.replace(old, new, -1 if change.everywhere else 1)
    return (f"{on_disk}{old}", f"{on_disk}{new}") if change.origin else (old, new)


def _forbidden_inside(root: str, folder: str, rules: list[GuardedRule]) -> list[str]:
    """Deleting a folder deletes whatever is forbidden in it."""
    patterns = [ban.pattern for rule in rules for ban in rule.bans if ban.type == "forbid_path"]
    anchors = {anchor for pattern in patterns for anchor in _forbidden_paths(pattern).anchors()}
    inside = (anchor for anchor in sorted(anchors) if anchor.startswith(f"{fold(folder)}/"))
    return [anchor for anchor in inside if os.path.lexists(f"{root}/{anchor}")]


def _forbidden_paths(pattern: str) -> Scope:
    return Scope.of([part.strip() for part in split_outside_braces(pattern, ",")])


def _read(path: str) -> str:
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as stream:
            return stream.read(_MAX_FILE_BYTES).decode("utf-8", "replace").replace("\r\n", "\n")
    except OSError:
        return ""


def _cell_source(notebook: str, cell_id: str) -> str:
    try:
        cells = json.loads(notebook.encode())["cells"]
        return "".join(next(cell["source"] for cell in cells if cell.get("id") == cell_id))
    except (ValueError, KeyError, TypeError, AttributeError, StopIteration):
        return ""
