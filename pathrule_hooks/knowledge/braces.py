"""What braces in paths would cost, known before any is expanded."""

from collections.abc import Iterable

from pathrule_hooks.errors import PathruleError
from pathrule_hooks.knowledge.scope import MAX_EXPANSIONS

_MAX_GROUPS = 32
# A longer pattern counts as several.
_USUAL_LENGTH = 100


class BraceAllowance:
    """The patterns that braces may still give. A few bytes of them can stand for thousands."""

    def __init__(self) -> None:
        self._left = MAX_EXPANSIONS

    def spend(self, patterns: Iterable[str]) -> None:
        left = self._left
        for pattern in (pattern for pattern in patterns if "{" in pattern):
            if pattern.count("{") > _MAX_GROUPS:
                cause = f"`{pattern[:60]}` has more than {_MAX_GROUPS} pairs of braces"
                raise PathruleError(cause, "Use a wildcard.")
            left -= _choices(pattern) * (1 + len(pattern) // _USUAL_LENGTH)
            if left < 0:
                raise PathruleError(
                    f"with `{pattern[:60]}`, braces give more than {MAX_EXPANSIONS:,} patterns",
                    "Use a wildcard.",
                )
        self._left = left


def _choices(pattern: str) -> int:
    total, opened = 1, []
    for character in pattern:
        if character == "{":
            opened.append(1)
        elif character == "," and opened:
            opened[-1] += 1
        elif character == "}" and opened:
            total *= opened.pop()
    return total
