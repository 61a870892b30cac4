"""Filling one block: which items get their body, which only a title, and which a count."""

from __future__ import annotations

from pathrule_hooks.knowledge.kinds import RULE, SKILL
from pathrule_hooks.selection import block
from pathrule_hooks.selection.model import (
    TITLE,
    WHOLE,
    WITHDRAWN,
    AgentIR,
    Budget,
    Delivered,
    Entry,
    Knowledge,
    Part,
)
from pathrule_hooks.selection.packing import Packer, framing_cost, is_too_large, text_cost

# The part of a block that may go to titles or withdrawals while bodies still wait.
_LIST_SHARE = 0.4
_COUNT = "count"


class Layout:
    def __init__(self, budget: Budget, delivered: Delivered, binding: set[int]) -> None:
        self._budget = budget
        self._delivered = delivered
        self._binding = binding
        self._packer = Packer(budget)
        self._titles: dict[str, str] = {}
        self.withdrawals: list[Part] = []

    def has_whole(self, entry: Entry) -> bool:
        """In this block or from an earlier one."""
        return self._packer.is_whole(entry.key) or self._delivered.has_whole(entry)

    def is_named(self, entry: Entry) -> bool:
        return entry.key in self._packer.slots or self._delivered.has_title(entry)

    def withdraw(self, key: str, title: str) -> None:
        section, line = key.partition("/")[0], block.withdrawn_line(title)
        # The title can no longer be looked up, and no text has more tokens than bytes.
        size = len(line.encode())
        share = _LIST_SHARE if self.withdrawals else 1.0
        if self._packer.place(key, section, WITHDRAWN, text_cost(size, size), share):
            self.withdrawals.append(Part(section, WITHDRAWN, key, title, "", line, len(line) // 3))

    def send_all(self, entries: list[Entry]) -> bool:
        """Place every entry in its best form, or leave the block as it was."""
        before = self._packer.copy()
        if all(self.name(e) if is_too_large(e, self._budget) else self.send(e) for e in entries):
            return True
        self._packer = before
        return False

    def name_then_send(self, named: list[Entry], sent: list[Entry]) -> None:
        """Titles first, so that nothing goes unmentioned. Each is then traded up to its body."""
        share = min(self._packer.fullness + _LIST_SHARE, 1.0)
        for entry in named:
            self.name(entry, share)
        for entry in sent:
            self.send(entry)

    def send(self, entry: Entry) -> bool:
        if self._packer.is_whole(entry.key):
            return True
        if entry.key not in self._packer.slots and not self._packer.has_room(entry.tokens):
            return False
        cost = text_cost(entry.tokens, entry.size, self._is_update(entry))
        return not is_too_large(entry, self._budget) and self._packer.place(
            entry.key, entry.kind, WHOLE, cost
        )

    def name(self, entry: Entry, share: float = 1.0) -> bool:
        """Make sure that the item is at least named, and say whether it is."""
        if self.is_named(entry):
            return True
        if not self._packer.has_room(entry.line_tokens, share):
            return False
        forms = [(entry.line, entry.line_tokens)]
        if entry.kind != SKILL and is_too_large(entry, self._budget):
            forms.insert(0, (entry.brief, entry.brief_tokens))
        section = block.section_for_title(entry.kind, entry.id in self._binding)
        for text, tokens in forms:
            cost = text_cost(tokens, len(text.encode()), self._is_update(entry))
            if self._packer.place(entry.key, section, TITLE, cost, share):
                self._titles[entry.key] = text
                return True
        return False

    def count_rules(self, count: int) -> bool:
        """Keep room for the line that counts unnamed rules, and say whether there is one."""
        self._packer.remove(_COUNT)
        cost = framing_cost(block.more_rules(count))
        return count > 0 and self._packer.place(_COUNT, RULE, _COUNT, cost)

    def finish(
        self, knowledge: Knowledge, order: list[Entry], more_rules: int, more_titles: int
    ) -> AgentIR:
        placed = [entry for entry in order if entry.key in self._packer.slots]
        parts = [self._part(knowledge, entry) for entry in placed] + self.withdrawals
        if not parts:
            return AgentIR()
        counts_rules = self.count_rules(more_rules)
        cost = framing_cost(block.more_titles(more_titles))
        counts_titles = (
            more_titles > 0
            and any(part.section == block.INDEX for part in parts)
            and self._packer.place(block.INDEX, block.INDEX, _COUNT, cost)
        )
        return AgentIR(
            parts, more_rules * counts_rules, more_titles * counts_titles, self._packer.tokens
        )

    def _part(self, knowledge: Knowledge, entry: Entry) -> Part:
        section, form, cost = self._packer.slots[entry.key]
        text = knowledge.text(entry) if form == WHOLE else self._titles[entry.key]
        text = block.marked_updated(text) if self._is_update(entry) else text
        return Part(section, form, entry.key, entry.title, entry.digest, text, cost[0])

    def _is_update(self, entry: Entry) -> bool:
        return entry.key in self._delivered.whole
