"""Which items apply to a task's focus, and how near they are to it."""

from collections.abc import Sequence

from pathrule_hooks.kinds import KINDS
from pathrule_hooks.selection.model import Entry, Focus, FocusOrigin, Knowledge

# Any scope that covers a fresher path is nearer than any that covers an older one.
_NEARNESS_PER_ORIGIN = 1000
FRESH_NEARNESS = FocusOrigin.CURRENT * _NEARNESS_PER_ORIGIN
# The specificity of a scope that is two folders deep.
_NARROW_SCOPE = 4


class Reach:
    def __init__(self, knowledge: Knowledge, focus: Sequence[Focus]) -> None:
        # By kind and id, the nearness of each item that covers a focus path. 0 is everywhere.
        self.covering: dict[str, dict[int, int]] = {kind: {} for kind in KINDS}
        # The ids of items attached at or close to a path that was just named or touched.
        self.close: set[int] = set()
        self._folders = [path.segments for path in focus if path.is_folder]
        self._knowledge = knowledge
        self._anchored_above: list[list[int]] = []
        for scope, members in knowledge.scopes_above(path.segments for path in focus):
            covered = [(path, found) for path in focus if (found := scope.closeness(path.segments))]
            nearness = max((_nearness(path, found[0]) for path, found in covered), default=None)
            is_close = any(_is_close(path, *found) for path, found in covered)
            for kind, ids in members.items():
                self._anchored_above.append(ids)
                if nearness is not None:
                    self.covering[kind].update(dict.fromkeys(ids, nearness))
                if is_close:
                    self.close.update(ids)

    def narrow(self, scores: dict[int, float]) -> dict[int, float]:
        """Return the scores without the items that plainly lie elsewhere. `applies` is exact."""
        if () in self._folders:
            return scores
        below = map(self._knowledge.anchored_below, self._folders)
        possible = set[int]().union(*self._anchored_above, *below)
        return {item: scores[item] for item in possible.intersection(scores)}

    def surely_applies(self, item: int) -> bool:
        """Return whether an item applies, as far as its id alone can tell."""
        return () in self._folders or item in self.covering[self._knowledge.kind_of(item)]

    def applies(self, entry: Entry) -> bool:
        """Return whether an item covers a path in focus, or lies below a folder in focus."""
        return self.surely_applies(entry.id) or any(map(entry.scope.reaches_below, self._folders))


def _nearness(path: Focus, specificity: int) -> int:
    return path.origin * _NEARNESS_PER_ORIGIN + specificity if specificity else 0


def _is_close(path: Focus, specificity: int, levels_above: int) -> bool:
    """Return whether a scope is a fresh path or its file's folder, or if narrow one level above."""
    allowed = 0 if path.is_folder else 1
    if specificity >= _NARROW_SCOPE:
        allowed += 1
    return path.origin == FocusOrigin.CURRENT and specificity > 0 and levels_above <= allowed
