"""Finding the items that an action calls for, by their `when` or by their quotations."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from pathrule_hooks.actions.action import Action, only_views
from pathrule_hooks.clients.outcome import Status
from pathrule_hooks.guard.literals import possible_patterns
from pathrule_hooks.guard.matching import Revision, Search, new_matches
from pathrule_hooks.guard.script_paths import ScriptPaths
from pathrule_hooks.guard.subjects import command_subjects
from pathrule_hooks.index.reader import Index
from pathrule_hooks.index.records import Outline
from pathrule_hooks.kinds import KNOWLEDGE_DIR
from pathrule_hooks.knowledge.constraint_types import SubjectKind, command_kinds
from pathrule_hooks.knowledge.cues import Cue, Watched
from pathrule_hooks.knowledge.scope import Segments, segments_of
from pathrule_hooks.selection.model import Focus, FocusOrigin
from pathrule_hooks.shell.script import Script
from pathrule_hooks.workspace.roots import relative_paths, relative_to

# Of this thread's CPU time: for all patterns together, and for spelling a script's commands out.
_MATCHING_SECONDS, _SPELLING_SECONDS = 0.25, 0.05
_MAX_ADDED_CHARACTERS = 200_000
_MAX_TEXTS = 200
_MAX_PRINTED_PATHS = 20
_PATTERN_SHOWN = 80


@dataclass(frozen=True)
class Cued:
    # By key, what in the action calls for each item.
    reasons: dict[str, str]
    # For the person: the patterns that ran out of time.
    problems: list[str]


@dataclass(frozen=True)
class _Text:
    """A command, an output or an edit, with the paths that it is about."""

    watched: Watched
    revision: Revision
    paths: Sequence[Segments]
    kind: SubjectKind = SubjectKind.FILE
    # Whether it is the contents of files, in which a quotation may well stand.
    is_view: bool = False

    @cached_property
    def lowered(self) -> str:
        return self.revision.after.lower()


def find_cued(index: Index, action: Action, root: str, focus: Sequence[Focus]) -> Cued:
    """Return the items whose paths cover an action, and whose cues or quotations it matches."""
    texts = list(_edits(action, root))
    if action.script:
        texts += _commands_and_output(action, action.script, root, focus)
    paths = {path for text in texts for path in text.paths}
    reasons: dict[str, str] = {}
    searches: list[tuple[str, Cue, Search]] = []
    for scope, outlines in index.cued_above(paths):
        covered = set(filter(scope.covers, paths))
        inside = [text for text in texts if not covered.isdisjoint(text.paths)]
        searches += _searches(outlines, inside)
        for outline in outlines:
            for quotation in outline.quotations:
                if any(_has_quotation(text, quotation) for text in inside):
                    reasons[outline.key] = f"its quotation `{quotation}`"
    results = new_matches([search for _, _, search in searches], _MATCHING_SECONDS)
    problems = []
    for (key, cue, _), matches in zip(searches, results, strict=True):
        if matches is None:
            problems.append(
                f"`{cue.pattern[:_PATTERN_SHOWN]}` under `when` in {key} took too long, so that "
                "item may not arrive. Simplify the pattern."
            )
        elif matches:
            reasons[key] = str(cue)
    return Cued(reasons, problems)


def _searches(outlines: Sequence[Outline], texts: list[_Text]) -> Iterator[tuple[str, Cue, Search]]:
    """Yield a search for each cue that may match one of the texts that it watches."""
    for watched in dict.fromkeys(text.watched for text in texts):
        own = [text for text in texts if text.watched == watched]
        cues = [(one.key, cue) for one in outlines for cue in one.cues if cue.watched == watched]
        patterns = [cue.pattern for _, cue in cues]
        possible = possible_patterns(patterns, [text.revision.after for text in own])
        for key, cue in cues:
            if cue.pattern in possible:
                revisions = [text.revision for text in own if _watches(cue, text)]
                yield key, cue, Search(cue.pattern, revisions)


def _watches(cue: Cue, text: _Text) -> bool:
    return cue.watched != Watched.COMMAND or text.kind in command_kinds(cue.pattern)


def _has_quotation(text: _Text, quotation: str) -> bool:
    """Return whether a text adds a quotation, as whole words. A phrase may be in any case."""
    if text.is_view or quotation.lower() not in text.lowered:
        return False
    start = r"\b" if re.match(r"\w", quotation) else ""
    end = r"\b" if re.match(r"\w", quotation[-1]) else ""
    flags = re.IGNORECASE if " " in quotation else re.NOFLAG
    pattern = re.compile(start + re.escape(quotation) + end, flags)
    before = sum(len(pattern.findall(earlier)) for earlier in text.revision.earlier)
    return len(pattern.findall(text.revision.after)) > before


def _edits(action: Action, root: str) -> Iterator[_Text]:
    """Yield each text that was written to a file of the workspace, other than its knowledge."""
    room = _MAX_ADDED_CHARACTERS
    for change in action.changes[:_MAX_TEXTS]:
        paths = [segments_of(path) for path in relative_paths(root, change.path)]
        if change.new and room > 0 and paths and KNOWLEDGE_DIR not in paths[0]:
            old, new = (_plain_lines(text[:room]) for text in (change.old or "", change.new))
            room -= len(new)
            yield _Text(Watched.TEXT, Revision([old] if old else [], new), paths)


def _commands_and_output(
    action: Action, script: Script, root: str, focus: Sequence[Focus]
) -> list[_Text]:
    located = ScriptPaths(script, root, is_needed=True)
    texts, deadline = [], time.thread_time() + _SPELLING_SECONDS
    with suppress(TimeoutError):  # a script that long is matched as far as it was read
        for subject in islice(command_subjects(located, deadline), _MAX_TEXTS):
            paths = _paths_of_run(subject.paths, focus)
            texts.append(_Text(Watched.COMMAND, Revision([], subject.after), paths, subject.kind))
    if output := _plain_lines(action.outcome.output):
        paths = _paths_of_run(located.all, focus) + _printed_paths(output, script, root)
        text = _Text(Watched.ERROR, Revision([], output), paths)
        is_view = action.outcome.status != Status.FAILED and all(map(only_views, script.commands))
        texts.append(replace(text, is_view=is_view))
    return texts


def _paths_of_run(own: list[str], focus: Sequence[Focus]) -> list[Segments]:
    """Return a command's folder and the paths it names. With none, add recent ones below it."""
    paths = [segments_of(path) for path in own]
    if len(paths) == 1:
        recent = (each.segments for each in focus if each.origin == FocusOrigin.RECENT)
        paths += [path for path in recent if path[: len(paths[0])] == paths[0]]
    return paths


def _printed_paths(output: str, script: Script, root: str) -> list[Segments]:
    """Return the first few paths of the workspace that an output names, as a stack trace does."""
    folder = script.commands[-1].folder if script.commands else script.cwd
    words = dict.fromkeys(word for word in output.split() if "/" in word and "://" not in word)
    names = (word.strip("\"'(),").partition(":")[0] for word in islice(words, _MAX_PRINTED_PATHS))
    full = (os.path.normpath(os.path.join(folder, name)) for name in names)
    inside = (relative_to(root, path) for path in full if os.path.exists(path))
    return [segments_of(path) for path in inside if path]


def _plain_lines(text: str) -> str:
    """Return a text with Unix line ends, and without a terminal's colours."""
    return re.sub(r"\x1b\[[\d;]*m", "", text.replace("\r\n", "\n"))
