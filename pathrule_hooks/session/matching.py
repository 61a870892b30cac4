"""Running people's regular expressions within a time limit.

`re` cannot always be interrupted, so the searches run in a child that an alarm can kill.
"""

from __future__ import annotations

import _signal  # `signal` would import `enum` for the parent too
import marshal
import os
import time

# Which pair of texts, the line in its second text, and what matched.
Match = tuple[int, int, str]

_REPORTED = 50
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

    _signal.signal(_signal.SIGALRM, _signal.SIG_DFL)
    with open(output, "wb") as stream:
        for done, search in enumerate(searches):
            # A third of what is left, so that runaway patterns cannot use up the others' time.
            share = (deadline - time.monotonic()) / min(len(searches) - done, 3)
            _signal.setitimer(_signal.ITIMER_REAL, max(share, _SHORTEST_SLICE))
            found = [
                (position, line, text)
                for position, (before, after) in enumerate(search.texts)
                for line, text in _added(search.pattern, before, after)
            ]
            _signal.setitimer(_signal.ITIMER_REAL, 0)
            stream.write(marshal.dumps(found))
            stream.flush()


def _added(pattern: str, before: str, after: str) -> list[tuple[int, str]]:
    """Matches beyond those that were there already, each with its line."""
    import re
    from collections import Counter
    from itertools import islice

    search = re.compile(pattern, re.MULTILINE).finditer
    had = Counter(match.group() for match in search(before) if match.group())
    # Once there are more than before, a few are enough to report.
    matches = list(islice((m for m in search(after) if m.group()), had.total() + _REPORTED))
    surplus = Counter(match.group() for match in matches) - had
    if not surplus:
        return []
    old_lines = set(before.split("\n"))

    def is_on_old_line(match: re.Match[str]) -> bool:
        end = after.find("\n", match.start())
        line = after[after.rfind("\n", 0, match.start()) + 1 : end if end >= 0 else None]
        return line in old_lines

    added = []
    for match in sorted(matches, key=is_on_old_line) if before else matches:
        if surplus[match.group()] > 0:
            surplus[match.group()] -= 1
            shown = " ".join(match.group()[:_SHOWN].split())
            added.append((after.count("\n", 0, match.start()) + 1, shown))
    return sorted(added)
