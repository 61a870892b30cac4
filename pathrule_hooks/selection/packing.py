"""Keeping a block, framing included, within its tokens and bytes."""

from __future__ import annotations

from pathrule_hooks.knowledge.kinds import RULE
from pathrule_hooks.selection import block
from pathrule_hooks.selection.block import NAMED_RULES
from pathrule_hooks.selection.model import TITLE, WHOLE, Budget, Entry

# Tokens and bytes.
Cost = tuple[int, int]

_SEPARATOR: Cost = (1, 2)


def framing_cost(text: str) -> Cost:
    """Our own English, which runs at over three and a half bytes a token."""
    return len(text) * 2 // 7 + 2, len(text) + 2


_FRAMES = {section: framing_cost(block.wrap(section, "")) for section in block.AUTHORITY}
_FRAMES[NAMED_RULES] = framing_cost(block.PHRASES[NAMED_RULES])
_UPDATED = framing_cost(block.UPDATED)


def text_cost(tokens: int, size: int, is_update: bool = False) -> Cost:
    extra = _UPDATED if is_update else (0, 0)
    return tokens + _SEPARATOR[0] + extra[0], size + _SEPARATOR[1] + extra[1]


def is_too_large(entry: Entry, budget: Budget) -> bool:
    """Whether even a block of its own could not hold the item."""
    tokens, size = text_cost(entry.tokens, entry.size, is_update=True)
    frame = _FRAMES[entry.kind]
    return tokens + frame[0] > max(budget.largest, budget.tokens) or size + frame[1] > budget.size


class Packer:
    """The slots taken in one block, by key. Placing a key again trades its old slot in."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.slots: dict[str, tuple[str, str, Cost]] = {}
        self._users = dict.fromkeys(_FRAMES, 0)
        self.tokens = 0
        self.size = 0

    @property
    def fullness(self) -> float:
        return max(self.tokens / self._budget.tokens, self.size / self._budget.size)

    def copy(self) -> Packer:
        twin = Packer(self._budget)
        for key, slot in self.slots.items():
            twin._add(key, slot)
        return twin

    def has_room(self, tokens: int, share: float = 1.0) -> bool:
        """A quick first test, for the many items that find a block full."""
        return self.tokens + tokens <= self._budget.tokens * share

    def place(self, key: str, section: str, form: str, cost: Cost, share: float = 1.0) -> bool:
        """Take a slot if the block then stays within `share` of its budget."""
        tokens, size = self._budget.tokens * share, self._budget.size * share
        before = self.slots.get(key)
        if before is None and (self.tokens + cost[0] > tokens or self.size + cost[1] > size):
            return False
        self.remove(key)
        self._add(key, (section, form, cost))
        if self.tokens <= tokens and self.size <= size:
            return True
        self.remove(key)
        if before is not None:
            self._add(key, before)
        return False

    def remove(self, key: str) -> None:
        if key in self.slots:
            self._count(*self.slots.pop(key), sign=-1)

    def is_whole(self, key: str) -> bool:
        return key in self.slots and self.slots[key][1] == WHOLE

    def _add(self, key: str, slot: tuple[str, str, Cost]) -> None:
        self.slots[key] = slot
        self._count(*slot, sign=1)

    def _count(self, section: str, form: str, cost: Cost, sign: int) -> None:
        costs = [cost]
        for frame in (section, NAMED_RULES) if (section, form) == (RULE, TITLE) else (section,):
            was_open = self._users[frame] > 0
            self._users[frame] += sign
            if was_open != (self._users[frame] > 0):
                costs.append(_FRAMES[frame])
        for tokens, size in costs:
            self.tokens += sign * tokens
            self.size += sign * size
