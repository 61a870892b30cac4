"""Turns a tool call into the files and commands that constraints are applied to."""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

from pathrule_hooks import json_text
from pathrule_hooks.guard.script_paths import ScriptPaths
from pathrule_hooks.guard.violations import Earlier, Subject
from pathrule_hooks.knowledge.constraint_types import SubjectKind
from pathrule_hooks.knowledge.guarded_rule import GuardedRule
from pathrule_hooks.knowledge.scope import fold, segments_of
from pathrule_hooks.shell.changes import Change
from pathrule_hooks.shell.spellings import Spellings, pipeline_to
from pathrule_hooks.shell.wildcards import GENERATED_FOLDERS
from pathrule_hooks.workspace.roots import relative_to

# Of this thread's CPU time.
_SECONDS = 0.25
_MAX_FILE_BYTES = 32 * 1024 * 1024
_MAX_CHARACTERS = 3 * _MAX_FILE_BYTES


def gather_subjects(
    root: str,
    changes: list[tuple[str, Change]],
    file_rules: list[GuardedRule],
    script_paths: ScriptPaths | None,
) -> tuple[list[Subject], bool]:
    """Return a call's subjects, and whether the limits on time and size let all be gathered."""
    deadline = time.thread_time() + _SECONDS
    files = _FileSubjects(root, file_rules, deadline).of(changes) if file_rules else ()
    commands = command_subjects(script_paths, deadline) if script_paths else ()
    subjects, size = [], 0
    try:
        for subject in chain(files, commands):
            subjects.append(subject)
            size += len(subject.after)
            if size > _MAX_CHARACTERS:
                return subjects, False
    except TimeoutError:
        return subjects, False
    return subjects, True


def _stop_after(deadline: float) -> None:
    if time.thread_time() > deadline:
        raise TimeoutError


def command_subjects(paths: ScriptPaths, deadline: float) -> Iterator[Subject]:
    """Yield each distinct spelling of each command and pipeline, and last the whole script."""
    spellings, seen = Spellings(paths.script), set()
    for command in paths.script.commands:
        _stop_after(deadline)
        own = paths.of(command)
        texts = [(text, own, SubjectKind.COMMAND) for text in spellings.of(command)]
        texts += [(text, own, SubjectKind.REORDERED) for text in spellings.reordered(command)]
        if command.piped_from:
            piped = list({path for stage in pipeline_to(command) for path in paths.of(stage)})
            texts += [
                (text, piped, SubjectKind.PIPELINE) for text in spellings.of_pipeline(command)
            ]
        for text, where, kind in texts:
            if (text, kind, *where) not in seen:
                seen.add((text, kind, *where))
                yield Subject(where, text, kind=kind)
    yield Subject(paths.all, spellings.of_sequence(paths.script.commands), kind=SubjectKind.SCRIPT)


class _FileSubjects:
    """Works out what changes leave in files. It reads only files that some rule governs."""

    def __init__(self, root: str, rules: list[GuardedRule], deadline: float) -> None:
        self._root = root
        self._deadline = deadline
        self._text_scopes = [rule.scope for rule in rules if rule.reads_text]
        # A rule's paths, with the paths that it forbids.
        self._path_scopes = [
            (rule.scope, paths)
            for rule in rules
            for paths in rule.forbidden_paths(SubjectKind.FILE)
        ]
        # What each file holds after the call's edits so far.
        self._edited: dict[str, str] = {}

    def of(self, changes: list[tuple[str, Change]]) -> Iterator[Subject]:
        """Yield a subject for each change, and for what is in a folder that changes as a whole."""
        for path, change in changes:
            _stop_after(self._deadline)
            if change.is_deletion or change.is_recursive:
                yield Subject([path])
                for below in self._walk(f"{self._root}/{path}", path, self._may_hold_forbidden):
                    yield Subject([below])
            elif change.origin and os.path.isdir(change.origin):
                yield Subject([path])
                for below in self._walk(change.origin, path, self._may_hold_governed):
                    origin = f"{change.origin}/{below[len(path) :].lstrip('/')}"
                    moved = replace(change, path=f"{self._root}/{below}", origin=origin)
                    yield self._apply(below, moved)
            else:
                yield self._apply(path, change)

    def _apply(self, path: str, change: Change) -> Subject:
        """Apply an edit in memory and return the whole file, so that it is judged in its place."""
        if not any(scope.covers(segments_of(path)) for scope in self._text_scopes):
            return Subject([path])
        old = (change.old or "").replace("\r\n", "\n")
        new = (change.new or "").replace("\r\n", "\n")
        on_disk = read_file(change.path)
        if change.notebook_cell is not None:
            cell = _cell_source(on_disk, change.notebook_cell)
            return Subject([path], new, [Earlier(path, cell)])
        earlier = [Earlier(path, on_disk)]
        current = self._edited.get(path, on_disk)
        if change.origin:
            current = read_file(change.origin)
            if (origin := relative_to(self._root, change.origin)) is not None:
                earlier.append(Earlier(origin, current))
        if change.old is None:
            after = new
        elif old and old in current:
            after = current.replace(old, new, -1 if change.everywhere else 1)
        elif change.origin:
            earlier.append(Earlier(path, old))
            after = current + new
        else:
            return Subject([path], new, [Earlier(path, old)])  # its place in the file is unknown
        self._edited[path] = after
        return Subject([path], after, earlier)

    def _walk(self, folder: str, path: str, matters: Callable[[str], bool]) -> Iterator[str]:
        """Yield the paths of what is in `folder`, as they would be with the folder at `path`."""
        forbidden = [scope for _, scope in self._path_scopes]
        named = {name for scope in forbidden for pattern in scope.included for name in pattern}
        skipped = set(GENERATED_FOLDERS) - named
        anchors = {anchor for scope in forbidden for anchor in scope.anchors()}
        waiting = [(folder, path)]
        while waiting:
            folder, path = waiting.pop()
            is_skipped = fold(os.path.basename(path)) in skipped or os.path.islink(folder)
            if is_skipped or not matters(path):
                continue
            try:
                names = sorted(os.listdir(folder))
            except OSError:
                continue
            # Another checkout has its own rules, unless one of ours names a path in it.
            is_named = any(anchor.startswith(f"{fold(path)}/") for anchor in anchors)
            if ".git" in names and path and not is_named:
                continue
            for name in names:
                _stop_after(self._deadline)
                below = f"{path}/{name}".lstrip("/")
                if os.path.isdir(f"{folder}/{name}"):
                    waiting.append((f"{folder}/{name}", below))
                yield below

    def _may_hold_forbidden(self, folder: str) -> bool:
        """Return whether a folder that is not itself forbidden may hold a forbidden path."""
        at = segments_of(folder)
        return any(
            scope.reaches_below(at)
            and forbidden.reaches_below(at)
            and not (scope.covers(at) and forbidden.covers(at))
            for scope, forbidden in self._path_scopes
        )

    def _may_hold_governed(self, folder: str) -> bool:
        has_text = any(scope.reaches_below(segments_of(folder)) for scope in self._text_scopes)
        return has_text or self._may_hold_forbidden(folder)


def read_file(path: str) -> str:
    """Return a regular file's text, or "" if there is none to read."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as stream:
            return stream.read(_MAX_FILE_BYTES).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    except OSError:
        return ""


def _cell_source(notebook: str, cell_id: str) -> str:
    try:
        cells = json_text.load_object(notebook.encode())["cells"]
        return "".join(next(cell["source"] for cell in cells if cell.get("id") == cell_id))
    except (ValueError, KeyError, TypeError, AttributeError, StopIteration):
        return ""
