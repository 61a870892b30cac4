"""Finds the matches that a change adds, within a time limit.

Limits count the CPU time of the calling thread, so neither a busy machine nor other threads change
a result.
"""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import regex

from pathrule_hooks.guard import dialect

_MAX_MATCHES = 50
_CONTEXT_LENGTH = 80
_SHOWN_LENGTH = 120
_SHORTEST_SHARE = 0.02
# Ample for any pattern whose cost grows only with the text.
_SECONDS_PER_TEXT = 0.00002
_SECONDS_PER_CHARACTER = 0.00000015
# However large the texts are, all searches end within this many times the basic limit.
_MAX_GROWTH = 9


@dataclass(frozen=True)
class Revision:
    """A text after a change, and the earlier texts whose matches it may keep."""

    earlier: list[str]
    after: str


@dataclass(frozen=True)
class Search:
    pattern: str
    revisions: list[Revision]

    @property
    def expected_seconds(self) -> float:
        size = sum(len(text) for one in self.revisions for text in (*one.earlier, one.after))
        return len(self.revisions) * _SECONDS_PER_TEXT + size * _SECONDS_PER_CHARACTER


@dataclass(frozen=True)
class Match:
    # The position in the search's `revisions`.
    revision: int
    line: int
    text: str


@dataclass(frozen=True)
class _Occurrence:
    """A matched text, with what stands to its left and right on its line."""

    left: str
    text: str
    right: str

    def is_edit_of(self, old: "_Occurrence") -> bool:
        """Return whether this is the old match, with at least one of its sides still there."""
        if self.text != old.text:
            return False
        same_left = self.left.endswith(old.left) if old.left else not self.left
        same_right = bool(old.right and self.right) and (
            self.right.startswith(old.right) or old.right.startswith(self.right)
        )
        return same_left or same_right or not (old.left or old.right)


def new_matches(searches: list[Search], seconds: float) -> list[list[Match] | None]:
    """Return the added matches for each search, or None for one that ran out of time.

    The searches share `seconds`, on top of what each is allowed for the size of its texts.
    """
    # Compiling cannot be interrupted, and a search may overrun. Only this total counts those.
    total_left = seconds * _MAX_GROWTH
    left = min(seconds + sum(search.expected_seconds for search in searches), total_left)
    results: list[list[Match] | None] = []
    for done, search in enumerate(searches):
        if min(left, total_left) <= _SHORTEST_SHARE:
            results.append(None)
            continue
        # A third of what is left, so that runaway patterns cannot use up the others' time.
        fair_share = left / min(len(searches) - done, 3)
        share = max(fair_share, min(search.expected_seconds, left / 2), _SHORTEST_SHARE)
        started = time.thread_time()
        pattern = _compiled(search.pattern)
        total_left -= time.thread_time() - started
        matches, spent = _search_for(share, pattern, search.revisions) if pattern else (None, 0.0)
        results.append(matches)
        left -= min(spent, share)
        total_left -= spent
    return results


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> regex.Pattern[str] | None:
    """Compile a rule's pattern, or return None if that would take too long."""
    try:
        return regex.compile(dialect.translate(pattern), regex.MULTILINE, cache_pattern=False)
    except (dialect.PatternTooLong, RecursionError):
        return None


def _search_for(
    seconds: float, pattern: regex.Pattern[str], revisions: list[Revision]
) -> tuple[list[Match] | None, float]:
    """Return the added matches, or None after `seconds`, and the time that the search took.

    `regex` counts the CPU time of all threads. When other threads have used up the timeout, the
    search starts again with a longer one.
    """
    timeout = seconds
    while True:
        started = time.thread_time()
        deadline = time.process_time() + timeout
        try:
            matches = [
                Match(position, line, text)
                for position, revision in enumerate(revisions)
                for line, text in _added(pattern, revision, deadline)
            ]
            return matches, time.thread_time() - started
        except TimeoutError:
            spent = time.thread_time() - started
            if spent >= 0.9 * seconds:
                return None, spent
            timeout *= 2


def _added(
    pattern: regex.Pattern[str], revision: Revision, deadline: float
) -> list[tuple[int, str]]:
    """Return the line and text of each added match. An old one may move, or its line be edited."""
    if next(_occurrences(pattern, revision.after, deadline), None) is None:
        return []
    old: Counter[_Occurrence] = Counter()
    for text in revision.earlier:
        old |= Counter(occurrence for _, occurrence in _occurrences(pattern, text, deadline))
    enough = old.total() + _MAX_MATCHES
    changed = []
    for start, occurrence in _occurrences(pattern, revision.after, deadline):
        if old[occurrence]:
            old[occurrence] -= 1
        else:
            changed.append((start, occurrence))
        if len(changed) > enough:
            break
    removed, added = list(old.elements()), []
    for start, occurrence in changed:
        _time_until(deadline)
        if original := next(filter(occurrence.is_edit_of, removed), None):
            removed.remove(original)
            continue
        line = revision.after.count("\n", 0, start) + 1
        added.append((line, " ".join(occurrence.text[:_SHOWN_LENGTH].split())))
        if len(added) == _MAX_MATCHES:
            break
    return added


def _occurrences(
    pattern: regex.Pattern[str], text: str, deadline: float
) -> Iterator[tuple[int, _Occurrence]]:
    """Yield each match that is not empty, with the position where it starts."""
    for match in pattern.finditer(text, concurrent=True, timeout=_time_until(deadline)):
        start, end = match.span()
        if start < end:
            left = text[max(start - _CONTEXT_LENGTH, 0) : start].rpartition("\n")[2]
            right = text[end : end + _CONTEXT_LENGTH].partition("\n")[0]
            yield start, _Occurrence(left.strip(), match.group(), right.strip())


def _time_until(deadline: float) -> float:
    """Return the process's CPU time that is left, or raise TimeoutError if none is."""
    left = deadline - time.process_time()
    if left <= 0:
        raise TimeoutError
    return left
