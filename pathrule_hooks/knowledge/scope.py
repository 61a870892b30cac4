"""Which paths an item governs. Matching needs no `re`, since it runs in every hook."""

from __future__ import annotations

from pathrule_hooks.errors import PathruleError

MAX_EXPANSIONS = 1000
ANY_DEPTH = "**"

Segments = tuple[str, ...]


def fold(path: str) -> str:
    """Paths match whatever their letter case and Unicode form, as they do on macOS."""
    if path.isascii():
        return path.lower()
    import unicodedata

    return unicodedata.normalize("NFC", path).lower()


def segments_of(path: str) -> Segments:
    return tuple(fold(path).split("/")) if path else ()


def has_wildcard(text: str) -> bool:
    return "*" in text or "?" in text


class Scope:
    """Folded patterns, split at slashes. The empty pattern is the whole workspace."""

    __slots__ = ("excluded", "included")

    def __init__(self, included: tuple[Segments, ...], excluded: tuple[Segments, ...]) -> None:
        self.included = included
        self.excluded = excluded

    @classmethod
    def of(cls, patterns: list[str] | tuple[str, ...]) -> Scope:
        included: list[Segments] = []
        excluded: list[Segments] = []
        for pattern in patterns:
            target = excluded if pattern.startswith("!") else included
            target += map(_compile, expand_braces(pattern.removeprefix("!")))
        return cls(tuple(dict.fromkeys(included)) or ((),), tuple(dict.fromkeys(excluded)))

    def covers(self, path: Segments) -> bool:
        return self.closeness(path) is not None

    def closeness(self, path: Segments) -> tuple[int, int] | None:
        """How specific the best covering pattern is, and how many levels above `path` it ends."""
        best = None
        for pattern in self.included:
            depth = _matched_depth(pattern, path)
            if depth is not None:
                found = (_specificity(pattern), depth - len(path))
                best = found if best is None else max(best, found)
        if best is None or self._excludes(path):
            return None
        return best[0], -best[1]

    def reaches_below(self, folder: Segments) -> bool:
        """Whether it could cover something inside `folder`."""
        return not self._excludes(folder) and any(
            _may_continue(pattern, folder) for pattern in self.included
        )

    def anchors(self) -> set[str]:
        """The literal start of each pattern: only paths under one of these can be covered."""
        return {"/".join(literal_start(pattern)) for pattern in self.included}

    def _excludes(self, path: Segments) -> bool:
        return any(_matched_depth(pattern, path) is not None for pattern in self.excluded)


def literal_start(pattern: Segments) -> Segments:
    for position, segment in enumerate(pattern):
        if has_wildcard(segment):
            return pattern[:position]
    return pattern


def expand_braces(pattern: str) -> list[str]:
    finished: list[str] = []
    waiting = [pattern]
    while waiting:
        text = waiting.pop()
        group = _first_group(text)
        if group is None:
            finished.append(text)
        else:
            start, end = group
            choices = reversed(split_outside_braces(text[start + 1 : end], ","))
            waiting += (text[:start] + choice.strip() + text[end + 1 :] for choice in choices)
        if len(finished) + len(waiting) > MAX_EXPANSIONS:
            raise PathruleError(
                f"the braces in `{pattern[:60]}` give more than {MAX_EXPANSIONS:,} patterns",
                "Use a wildcard.",
            )
    return finished


def split_outside_braces(text: str, separators: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for position, character in enumerate(text):
        if character == "{":
            depth += 1
        elif character == "}":
            depth = max(depth - 1, 0)
        elif character in separators and not depth:
            parts.append(text[start:position])
            start = position + 1
    return [*parts, text[start:]]


def spelled_out(pattern: str) -> list[str]:
    """One brace-free pattern as segments from the root, in its own letter case."""
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    if "/" not in pattern.rstrip("/") and has_wildcard(pattern):
        parts.insert(0, ANY_DEPTH)
    segments: list[str] = []
    for part in parts:
        if part.startswith(ANY_DEPTH) and segments[-1:] != [ANY_DEPTH]:
            segments.append(ANY_DEPTH)
        if part != ANY_DEPTH:
            segments.append(part[1:] if part.startswith(ANY_DEPTH) else part)
    # A folder covers all that is in it, so `api/**` and `api/**/*` are `api`.
    while segments[-1:] == [ANY_DEPTH] or segments[-2:] == [ANY_DEPTH, "*"]:
        segments.pop()
    return segments


def _compile(pattern: str) -> Segments:
    return tuple(spelled_out(fold(pattern)))


def _first_group(text: str) -> tuple[int, int] | None:
    """The first innermost `{...}` that offers a choice. `{{name}}` and `${name}` are literal."""
    opened: list[int] = []
    for position, character in enumerate(text):
        if character == "{":
            opened.append(position)
        elif character == "}" and opened:
            start = opened.pop()
            inside = text[start + 1 : position]
            if "," in inside or (text.endswith(".", 0, start) and inside.isalnum()):
                return start, position
    return None


def _specificity(pattern: Segments) -> int:
    return sum(1 if has_wildcard(part) else 2 for part in pattern if part != ANY_DEPTH)


def _matched_depth(pattern: Segments, path: Segments) -> int | None:
    """The length of the longest start of `path` that the whole pattern matches."""
    ending = pattern[-1].rpartition("*")[2] if pattern else ""
    if "?" not in ending and ending not in "/".join(path):
        return None
    depths = {0}
    for part in pattern:
        if part == ANY_DEPTH:
            depths = set(range(min(depths), len(path) + 1))
        else:
            depths = {at + 1 for at in depths if at < len(path) and _name_matches(part, path[at])}
        if not depths:
            return None
    return max(depths)


def _may_continue(pattern: Segments, folder: Segments) -> bool:
    for part, name in zip(pattern, folder, strict=False):
        if part == ANY_DEPTH:
            return True
        if not _name_matches(part, name):
            return False
    return True


def _name_matches(pattern: str, name: str) -> bool:
    if "*" not in pattern:
        return _same(pattern, name)
    first, *middle, last = pattern.split("*")
    at, end = len(first), len(name) - len(last)
    if at > end or not _same(first, name[:at]) or not _same(last, name[end:]):
        return False
    for piece in middle:
        starts = range(at, end - len(piece) + 1)
        found = next((i for i in starts if _same(piece, name[i : i + len(piece)])), None)
        if found is None:
            return False
        at = found + len(piece)
    return True


def _same(piece: str, text: str) -> bool:
    if "?" not in piece:
        return piece == text
    return len(piece) == len(text) and all(
        wanted in ("?", found) for wanted, found in zip(piece, text, strict=True)
    )
