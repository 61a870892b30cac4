"""Applying constraints to changes. The guard and `pathrule check --diff` share it."""

from __future__ import annotations

import os

from pathrule_hooks import fastjson
from pathrule_hooks.clients.event import Change
from pathrule_hooks.delivery.block import escape
from pathrule_hooks.knowledge.scope import Scope, segments_of, split_outside_braces
from pathrule_hooks.session.matching import Search, new_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_FILE_BYTES = 32 * 1024 * 1024
_SHOWN = 400


class Subject:
    """A file before and after a change, or a command with the paths that it runs on."""

    def __init__(self, paths: list[str], before: str, after: str, is_command: bool = False) -> None:
        self.paths = paths
        self.before = before
        self.after = after
        self.is_command = is_command


class Violation:
    def __init__(self, rule: Any, message: str, subject: Subject, line: int, found: str) -> None:
        self.key: str = rule[0]
        self.title: str = rule[1]
        self.is_strict: bool = rule[2]
        self.message = message
        self.path = "" if subject.is_command else subject.paths[0]
        self.line = line
        self.found = found

    def explanation(self) -> str:
        if not self.path:
            what = f"running `{self.found}`"
        else:
            what = (
                f"adding `{self.found}` to {self.path}" if self.found else f"changing {self.path}"
            )
        strength = "strict" if self.is_strict else "advisory"
        return escape(
            f'{what[:_SHOWN]} breaks the {strength} rule "{self.title[:_SHOWN]}" '
            f"({self.key}). {self.message[: 2 * _SHOWN]}"
        )


class Verdict:
    def __init__(self) -> None:
        self.violations: list[Violation] = []
        # Constraints that ran out of time. They block nothing.
        self.unchecked: list[str] = []


def judge(rules: list[Any], subjects: list[Subject], seconds: float) -> Verdict:
    """`rules` are as `Index.guarded_rules` gives them."""
    verdict = Verdict()
    searches: list[tuple[Any, str, list[Subject], Search]] = []
    for rule in rules:
        scope = Scope(*rule[3])
        governed = [s for s in subjects if any(scope.covers(segments_of(p)) for p in s.paths)]
        for kind, pattern, message in rule[4]:
            chosen = [s for s in governed if s.is_command == (kind == "forbid_command")]
            if kind == "forbid_path":
                forbidden = Scope.of([part.strip() for part in split_outside_braces(pattern, ",")])
                verdict.violations += [
                    Violation(rule, message, subject, 0, "")
                    for subject in chosen
                    if forbidden.covers(segments_of(subject.paths[0]))
                ]
            elif chosen:
                search = Search(pattern, [(subject.before, subject.after) for subject in chosen])
                searches.append((rule, message, chosen, search))
    results = new_matches([search for *_, search in searches], seconds)
    for (rule, message, chosen, search), matches in zip(searches, results, strict=True):
        if matches is None:
            verdict.unchecked.append(
                f"`{search.pattern[:_SHOWN]}` in {rule[0]} took too long and was not checked. "
                "Simplify the pattern."
            )
        for position, line, found in matches or ():
            verdict.violations.append(Violation(rule, message, chosen[position], line, found))
    return verdict


def subject_of(path: str, change: Change) -> Subject:
    """The whole file before and after, so that an edit is judged in its place."""
    if change.new is None:
        return Subject([path], "", "")
    on_disk = _read(change.path)
    if change.notebook_cell is not None:
        return Subject([path], _cell_source(on_disk, change.notebook_cell), change.new)
    if change.old is None:
        return Subject([path], on_disk, change.new)
    if change.old and change.old in on_disk:
        edited = on_disk.replace(change.old, change.new, -1 if change.everywhere else 1)
        return Subject([path], on_disk, edited)
    return Subject([path], change.old, change.new)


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
        cells = fastjson.loads(notebook.encode())["cells"]
        return "".join(next(cell["source"] for cell in cells if cell.get("id") == cell_id))
    except (ValueError, KeyError, TypeError, AttributeError, StopIteration):
        return ""
