"""Running people's regular expressions within a time limit.

`re` cannot always be interrupted, so the searches run in a child that an alarm can kill.
"""

from __future__ import annotations

import marshal
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Which pair of texts, the line in its second text, and what matched.
Match = tuple[int, int, str]
# A match, between what precedes and what follows it on its line.
Occurrence = tuple[str, str, str]

_REPORTED = 50
_CONTEXT = 80
_SHOWN = 120
_SHORTEST_SLICE = 0.02


class Search:
    def __init__(self, pattern: str, texts: list[tuple[str, str]]) -> None:
        self.pattern = pattern
        self.texts = texts


def new_matches(searches: list[Search], seconds: float) -> list[list[Match] | None]:
    """For each search, the matches that a change adds, or None if it ran out of time."""
    deadline = time.monotonic() + seconds
    results: list[list[Match] | None] = []
    while len(results) < len(searches):
        if deadline - time.monotonic() > _SHORTEST_SLICE:
            results += _run_in_child(searches[len(results) :], deadline)
        if len(results) < len(searches):
            results.append(None)
    return results


def _run_in_child(searches: list[Search], deadline: float) -> list[list[Match] | None]:
    """Results up to the first search that takes too long."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            _work(searches, deadline, writing)
        finally:
            os._exit(0)
    os.close(writing)
    results: list[list[Match] | None] = []
    with open(reading, "rb") as stream:
        try:
            while True:
                results.append(marshal.load(stream))
        except EOFError:
            os.waitpid(child, 0)
    return results


def _work(searches: list[Search], deadline: float, output: int) -> None:
    import re  # noqa: F401  (before the first alarm is set)
    import signal

    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    with open(output, "wb") as stream:
        for done, search in enumerate(searches):
            # A third of what is left, so that runaway patterns cannot use up the others' time.
            share = (deadline - time.monotonic()) / min(len(searches) - done, 3)
            signal.setitimer(signal.ITIMER_REAL, max(share, _SHORTEST_SLICE))
            found = [
                (position, line, text)
                for position, (before, after) in enumerate(search.texts)
                for line, text in _added(search.pattern, before, after)
            ]
            signal.setitimer(signal.ITIMER_REAL, 0)
            stream.write(marshal.dumps(found))
            stream.flush()


def _added(pattern: str, before: str, after: str) -> list[tuple[int, str]]:
    """Matches that the change brings, each with its line. Old ones may move or be edited."""
    from collections import Counter

    had = Counter(occurrence for _, occurrence in _occurrences(pattern, before))
    new = []
    for start, occurrence in _occurrences(pattern, after):
        if had[occurrence] > 0:
            had[occurrence] -= 1
        else:
            new.append((start, occurrence))
        if len(new) > len(had) + _REPORTED:
            break
    removed, added = list(had.elements()), []
    for start, occurrence in new:
        same = next((old for old in removed if _is_edited(old, occurrence)), None)
        if same is not None:
            removed.remove(same)
            continue
        added.append((after.count("\n", 0, start) + 1, " ".join(occurrence[1][:_SHOWN].split())))
        if len(added) == _REPORTED:
            break
    return added


def _occurrences(pattern: str, text: str) -> Iterator[tuple[int, Occurrence]]:
    import re

    for match in re.finditer(pattern, text, re.MULTILINE):
        start, end = match.span()
        if start < end:
            left = text[max(start - _CONTEXT, 0) : start].rpartition("\n")[2].strip()
            yield (
                start,
                (left, match.group(), text[end : end + _CONTEXT].partition("\n")[0].strip()),
            )


def _is_edited(old: Occurrence, new: Occurrence) -> bool:
    """The same match, with what stands on one side of it still there."""
    same_left = new[0].endswith(old[0]) if old[0] else not new[0]
    same_right = bool(old[2] and new[2]) and (
        new[2].startswith(old[2]) or old[2].startswith(new[2])
    )
    return old[1] == new[1] and (same_left or same_right or not (old[0] or old[2]))
