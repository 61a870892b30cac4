"""The one function that decides what an agent is told."""

from __future__ import annotations

from pathrule_hooks.delivery import block
from pathrule_hooks.delivery.model import (
    FRESH,
    START,
    TITLE,
    TOOL,
    WHOLE,
    WITHDRAWN,
    AgentIR,
    Budget,
    Delivered,
    Entry,
    Knowledge,
    Part,
    Task,
)
from pathrule_hooks.delivery.packing import Cost, Packer, framing_cost, is_too_large, text_cost
from pathrule_hooks.delivery.reach import FRESH_NEARNESS
from pathrule_hooks.delivery.shortlist import Shortlist
from pathrule_hooks.knowledge.kinds import RULE, SKILL

# The part of a block that may go to titles or withdrawals while bodies still wait.
_LIST_SHARE = 0.4
_TOPIC_ITEMS = 12
# More than a block can name. Any beyond these are counted, and move up as others are sent.
_RULES_WEIGHED = 120
_COUNT = "count"


def select(knowledge: Knowledge, task: Task, delivered: Delivered, budget: Budget) -> AgentIR:
    return _Selection(knowledge, task, delivered, budget).make()


class _Selection:
    def __init__(
        self, knowledge: Knowledge, task: Task, delivered: Delivered, budget: Budget
    ) -> None:
        self.knowledge = knowledge
        self.task = task
        self.delivered = delivered
        self.budget = budget
        self.shortlist = Shortlist(knowledge, task)
        self.packer = Packer(budget)
        self.promised = self._known(task.promised)
        self.nearness = self.shortlist.reach.covering[RULE]
        self.binding = self.nearness.keys() | {rule.id for rule in self.promised}
        self.title_texts: dict[str, str] = {}
        self.unweighed_rules = 0

    def make(self) -> AgentIR:
        shortlist = self.shortlist
        changed, gone = self._changes()
        owed = self._known(self.task.owed)
        deserving = _unique(shortlist.relevant, shortlist.close, owed)
        covering = _unique(self._covering_rules(), self.promised)
        others = [e for e in self._unsent(deserving, changed) if e.id not in self.binding]
        rules = self._unsent(
            self._due(covering), [e for e in changed + owed if e.id in self.binding]
        )
        preferences = self._unsent(shortlist.preferences)

        selection = AgentIR()
        withdrawals = self._withdraw(gone)
        self._pack(rules, others, preferences)
        listed = self._unsent(shortlist.skills, shortlist.titles)
        unlisted = [entry for entry in listed if not self._title(entry)]
        selection.parts = self._parts(_unique(rules, others, preferences, listed)) + withdrawals
        if selection.parts:
            self._count_rest(selection, rules, shortlist.more_titles + len(unlisted))
        selection.tokens = self.packer.tokens if selection.parts else 0
        # Rules for the whole workspace come back by themselves.
        scoped = [rule for rule in covering if self.nearness.get(rule.id) != 0]
        touched = [rule for rule in scoped if self.nearness.get(rule.id, 0) >= FRESH_NEARNESS]
        selection.relied_on = [e.key for e in _unique(deserving, touched) if self._has_whole(e)]
        selection.promised = [
            rule.key
            for rule in scoped[:_RULES_WEIGHED]
            if not (self._has_whole(rule) or is_too_large(rule, self.budget))
        ]
        selection.topic = {
            entry.key: round(shortlist.scores[entry.id], 3)
            for entry in shortlist.matches[:_TOPIC_ITEMS]
        }
        selection.is_settled = len(withdrawals) == len(gone) and all(
            self._has_whole(entry) or is_too_large(entry, self.budget) for entry in changed
        )
        return selection

    def _covering_rules(self) -> list[Entry]:
        numbers = self.shortlist.rules
        if len(numbers) > _RULES_WEIGHED:
            had = self._known([key for key in self.delivered.whole if key.startswith(RULE)])
            sent = {rule.id for rule in had if self.delivered.has_whole(rule)}
            numbers = [number for number in numbers if number not in sent]
        self.unweighed_rules = max(len(numbers) - _RULES_WEIGHED, 0)
        return self.shortlist.fetch(numbers[:_RULES_WEIGHED])

    def _due(self, rules: list[Entry]) -> list[Entry]:
        """A tool call brings rules for what it touched, and others only if never mentioned."""
        if self.task.occasion != TOOL:
            return rules
        touched = [place.segments for place in self.task.focus if place.origin == FRESH]
        return [
            rule
            for rule in self._unsent(rules)
            if not self.delivered.has_title(rule) or any(map(rule.scope.covers, touched))
        ]

    def _changes(self) -> tuple[list[Entry], dict[str, str]]:
        """Delivered items that were edited or have returned, and titles of those now gone."""
        if not self.task.sweep:
            return [], {}
        had = self.delivered
        named = {k: mark for k, mark in had.titled.items() if k.startswith((RULE, SKILL))}
        told = named | had.whole
        current = self.knowledge.entries_by_key([*told, *had.withdrawn])
        stale = [key for key in (*had.whole, *sorted(had.withdrawn)) if key in current]
        changed = [current[key] for key in stale if not had.has_whole(current[key])]
        return changed, {
            key: mark.partition(" ")[2] for key, mark in told.items() if key not in current
        }

    def _pack(self, rules: list[Entry], others: list[Entry], preferences: list[Entry]) -> None:
        """Whatever must be mentioned gets its title first, and is then traded up to its body."""
        everything = rules + others + preferences
        if self._all_fit(everything):
            return
        unnamed = self.unweighed_rules + sum(not self.delivered.has_title(r) for r in rules)
        if unnamed > 1:
            self.packer.place(_COUNT, RULE, _COUNT, framing_cost(block.more_rules(unnamed)))
        if self.task.occasion == START:
            # A first prompt is about to say which rules matter.
            self._title_then_send(preferences, preferences)
        else:
            leading = [rule for rule in rules if self.shortlist.leads(rule)]
            best = [entry for entry in others if entry.kind != RULE][:1]
            matched = [entry for entry in others if entry.kind == RULE]
            best_is_large = bool(best) and best[0].tokens > self.budget.tokens / 2
            top = (matched or leading or rules)[:1] if best_is_large else []
            self._title_then_send(others + leading, _unique(top, best, matched, leading))
            self._title_then_send(everything, _unique(rules, preferences, others))
        for entry in everything:
            self._title(entry)
        if self.task.occasion == START and self._all_fit(rules):
            self.packer.remove(_COUNT)

    def _all_fit(self, entries: list[Entry]) -> bool:
        """Place every entry in its best form, or leave the block as it was."""
        before = dict(self.packer.places)
        for entry in entries:
            if not (self._title(entry) if is_too_large(entry, self.budget) else self._send(entry)):
                for key in [k for k, place in self.packer.places.items() if before.get(k) != place]:
                    self.packer.remove(key)
                for key, place in before.items():
                    self.packer.place(key, *place)
                return False
        return True

    def _title_then_send(self, titled: list[Entry], sent: list[Entry]) -> None:
        share = min(self.packer.fullness + _LIST_SHARE, 1.0)
        for entry in titled:
            self._title(entry, share)
        for entry in sent:
            self._send(entry)

    def _send(self, entry: Entry) -> bool:
        cost = text_cost(entry.tokens, entry.size, self._is_update(entry))
        return self.packer.is_whole(entry.key) or (
            not is_too_large(entry, self.budget)
            and self.packer.place(entry.key, entry.kind, WHOLE, cost)
        )

    def _title(self, entry: Entry, share: float = 1.0) -> bool:
        """Make sure that the item is at least named, and say whether it is."""
        if entry.key in self.packer.places or self.delivered.has_title(entry):
            return True
        forms = [(entry.line, entry.line_tokens)]
        if entry.kind != SKILL and is_too_large(entry, self.budget):
            forms.insert(0, (entry.brief, entry.brief_tokens))
        section = block.section_for_title(entry.kind, entry.id in self.binding)
        for text, tokens in forms:
            cost = text_cost(tokens, len(text.encode()), self._is_update(entry))
            if self.packer.place(entry.key, section, TITLE, cost, share):
                self.title_texts[entry.key] = text
                return True
        return False

    def _withdraw(self, gone: dict[str, str]) -> list[Part]:
        parts: list[Part] = []
        for key, title in gone.items():
            section, line = key.partition("/")[0], block.withdrawn_line(title)
            # The title can no longer be looked up, and no text has more tokens than bytes.
            size = len(line.encode())
            cost: Cost = text_cost(size, size)
            if self.packer.place(key, section, WITHDRAWN, cost, _LIST_SHARE if parts else 1.0):
                parts.append(Part(section, WITHDRAWN, key, title, "", line, len(line) // 3))
        return parts

    def _parts(self, entries: list[Entry]) -> list[Part]:
        parts = []
        for entry in entries:
            if entry.key in self.packer.places:
                section, form, cost = self.packer.places[entry.key]
                text = self.knowledge.text(entry) if form == WHOLE else self.title_texts[entry.key]
                text = block.marked_updated(text) if self._is_update(entry) else text
                parts.append(
                    Part(section, form, entry.key, entry.title, entry.digest, text, cost[0])
                )
        return parts

    def _count_rest(self, selection: AgentIR, rules: list[Entry], more_titles: int) -> None:
        places = self.packer.places
        unnamed = sum(r.key not in places and not self.delivered.has_title(r) for r in rules)
        unnamed += self.unweighed_rules
        self.packer.remove(_COUNT)
        cost = framing_cost(block.more_rules(unnamed))
        if unnamed and self.packer.place(_COUNT, RULE, _COUNT, cost):
            selection.more_rules = unnamed
        has_index = any(part.section == block.INDEX for part in selection.parts)
        cost = framing_cost(block.more_titles(more_titles))
        if has_index and more_titles and self.packer.place(block.INDEX, block.INDEX, _COUNT, cost):
            selection.more_titles = more_titles

    def _known(self, keys: list[str]) -> list[Entry]:
        entries = self.knowledge.entries_by_key(keys)
        return [entries[key] for key in keys if key in entries]

    def _unsent(self, *groups: list[Entry]) -> list[Entry]:
        return [entry for entry in _unique(*groups) if not self.delivered.has_whole(entry)]

    def _has_whole(self, entry: Entry) -> bool:
        return self.packer.is_whole(entry.key) or self.delivered.has_whole(entry)

    def _is_update(self, entry: Entry) -> bool:
        return entry.key in self.delivered.whole


def _unique(*groups: list[Entry]) -> list[Entry]:
    return list({entry.id: entry for group in groups for entry in group}.values())
