"""The one function that decides what an agent is told."""

from collections.abc import Sequence
from dataclasses import replace

from pathrule_hooks.kinds import RULE, SKILL
from pathrule_hooks.knowledge.scope import Segments
from pathrule_hooks.selection.allocation import Allocator
from pathrule_hooks.selection.block import CAPTURE
from pathrule_hooks.selection.delivered import Delivered
from pathrule_hooks.selection.layout import Layout
from pathrule_hooks.selection.model import (
    RULES_NAMED_BY_A_SEARCH,
    AgentIR,
    Budget,
    Carryover,
    Entry,
    FocusOrigin,
    Knowledge,
    Origin,
    Task,
    Trigger,
)
from pathrule_hooks.selection.packing import framing_cost
from pathrule_hooks.selection.reach import FRESH_NEARNESS
from pathrule_hooks.selection.readmes import nearest_readmes
from pathrule_hooks.selection.shortlist import Shortlist

_TOPIC_ITEMS = 12
_CAPTURES_PER_CONTEXT = 3
# More than a block can name. Any beyond these are counted, and move up as others are sent.
_RULES_CONSIDERED = 120


def select(knowledge: Knowledge, task: Task, delivered: Delivered, budget: Budget) -> AgentIR:
    """Return what a task needs and its context lacks, within the budget."""
    if not task.lesson or len(delivered.captures) >= _CAPTURES_PER_CONTEXT:
        return _Selector(knowledge, task, delivered, budget).select()
    cost = framing_cost(CAPTURE[task.lesson])
    rest = replace(budget, tokens=budget.tokens - cost.tokens, size=budget.size - cost.size)
    selection = _Selector(knowledge, task, delivered, rest).select()
    capture, tokens = len(delivered.captures) + 1, selection.tokens + cost.tokens
    return replace(selection, capture=capture, lesson=task.lesson, tokens=tokens)


class _Selector:
    def __init__(
        self, knowledge: Knowledge, task: Task, delivered: Delivered, budget: Budget
    ) -> None:
        self.knowledge = knowledge
        self.task = task
        self.delivered = delivered
        self.budget = budget
        self.shortlist = Shortlist(knowledge, task, delivered)
        self.package_rules = self._entries(task.package_rules)
        self.waiting_rules = self._entries(task.earlier.waiting_rules)
        self.nearness = self.shortlist.reach.covering[RULE]
        self.binding = {*self.nearness, *(r.id for r in self.package_rules + self.waiting_rules)}
        self.searched_rules = self._entries(task.searched_rules)
        self.binding.update(rule.id for rule in self.searched_rules)
        self.layout = Layout(knowledge, budget, delivered, self.binding)

    def select(self) -> AgentIR:
        shortlist = self.shortlist
        changed, gone = self._changes() if self.task.look_for_changes else ([], {})
        for key, title in gone.items():
            self.layout.withdraw(key, title)

        in_use = self._entries(self.task.earlier.in_use)
        cued = self._entries(list(self.task.cued))
        deserving = _unique(cued, shortlist.relevant, shortlist.close, in_use)
        rule_ids = self._covering_rule_ids()
        considered = shortlist.fetch(rule_ids[:_RULES_CONSIDERED])
        covering = _unique(self.package_rules, considered, self.waiting_rules)
        covering = [rule for rule in covering if not self._is_declined(rule)]
        covering = [rule for rule in covering if rule.key not in self.task.deferred_rules]
        again = [entry for entry in changed + in_use if entry.id in self.binding]
        rules = _unique(self._due(self._unsent(covering)), self._unsent(again))
        team_rules = [rule for rule in rules if rule.id not in self.knowledge.personal]
        allocator = Allocator(
            self.layout,
            self.budget,
            rules=rules,
            unconsidered_rules=len(rule_ids[_RULES_CONSIDERED:]),
            leading_rules=[rule for rule in team_rules if shortlist.goes_first(rule)],
            others=self._unsent([e for e in deserving + changed if e.id not in self.binding]),
            queries={e.id: self.task.query for e in shortlist.relevant if e.kind != RULE},
            preferences=self._unsent(shortlist.preferences),
        )
        allocator.fill(is_session_start=self.task.trigger == Trigger.SESSION_START)
        self.layout = allocator.layout
        for entry in cued:
            if entry.key not in self.task.earlier.recalled:
                self.layout.recall(entry)

        held_back = self.layout.held_back | self._wholly_held_back(covering + deserving)
        for rule in covering:
            if rule.key in held_back and (paths := self._focus_within(rule)):
                was_deferred = rule.key in self.task.earlier.deferred_rules
                self.layout.point_to_sources(rule, paths, was_deferred=was_deferred)
        searched, unnamed_searched = self._name_searched_rules(covering)
        if shortlist.fitting_skill:
            self.layout.point_out(shortlist.fitting_skill)
        readmes = nearest_readmes(self.knowledge, self.task, self.delivered)
        listed = self._unsent(readmes, shortlist.skills, shortlist.titles)
        unlisted = [entry for entry in listed if not self.layout.name(entry)]
        more_titles = (
            0 if self.delivered.counted_unlisted else shortlist.more_titles + len(unlisted)
        )
        order = _unique(rules, searched, allocator.others, allocator.preferences, listed)
        has_withdrawn_all = len(self.layout.withdrawals) == len(gone)
        return replace(
            self.layout.finish(order, allocator.unnamed_rules + unnamed_searched, more_titles),
            carryover=self._carryover(deserving, covering, allocator.overflow),
            is_settled=has_withdrawn_all and not any(map(self._still_waits, changed)),
            held_back=held_back,
        )

    def _covering_rule_ids(self) -> list[int]:
        """Return the rules that cover the focus. Of very many, the sent ones are left out."""
        if len(self.shortlist.rules) <= _RULES_CONSIDERED:
            return self.shortlist.rules
        had = self._entries([key for key in self.delivered.whole if key.startswith(RULE)])
        sent = {rule.id for rule in had if self.delivered.has_whole(rule)}
        return [item for item in self.shortlist.rules if item not in sent]

    def _name_searched_rules(self, covering: list[Entry]) -> tuple[list[Entry], int]:
        """Name the first rules of the searched folders. Return those, and how many have no name."""
        in_focus = {rule.id for rule in covering}
        rules = [r for r in self._unsent(self.searched_rules) if r.id not in in_focus]
        rules = [rule for rule in rules if not self._is_declined(rule)]
        first = rules[:RULES_NAMED_BY_A_SEARCH]
        for rule in first:
            self.layout.name(rule)
        return first, sum(not self.layout.is_named(rule) for rule in rules)

    def _is_declined(self, rule: Entry) -> bool:
        """Return whether a rule is one of the instruction files that the context opted out of."""
        start = self.task.opted_out_at
        return start is not None and rule.origin == Origin.INSTRUCTION and rule.scope.covers(start)

    def _due(self, rules: list[Entry]) -> list[Entry]:
        """Return the rules that this event may send.

        A tool call passes over a rule that was only named, unless it touched the rule's paths or
        an earlier event left the rule waiting.
        """
        if self.task.trigger != Trigger.TOOL:
            return rules
        waiting = {*self.task.earlier.overflow, *self.task.earlier.waiting_rules}
        touched = [path.segments for path in self.task.focus if path.origin == FocusOrigin.CURRENT]
        return [
            rule
            for rule in rules
            if rule.key in waiting
            or not self.delivered.has_title(rule)
            or any(map(rule.scope.covers, touched))
        ]

    def _changes(self) -> tuple[list[Entry], dict[str, str]]:
        """Return delivered items that were edited or came back, and the gone ones' titles."""
        had = self.delivered
        named = {key: each for key, each in had.titled.items() if key.startswith((RULE, SKILL))}
        in_part = {key: had.titled[key] for key in had.sections if key in had.titled}
        told = named | in_part | had.whole
        current = self.knowledge.entries_by_key([*told, *had.withdrawn])
        once_whole = [
            current[key] for key in (*had.whole, *sorted(had.withdrawn)) if key in current
        ]
        by_section = [current[key] for key in in_part if key in current and key not in had.whole]
        changed = [entry for entry in once_whole if not had.has_whole(entry)]
        changed += filter(self._has_stale_sections, by_section)
        return changed, {key: version.title for key, version in told.items() if key not in current}

    def _has_stale_sections(self, entry: Entry) -> bool:
        """Return whether a section that the context has of an item has been edited or removed."""
        if self.delivered.has_title(entry):
            return False
        current = {section.mark for section in self.knowledge.sections(entry)}
        return not current.issuperset(self.delivered.sections[entry.key].values())

    def _wholly_held_back(self, entries: list[Entry]) -> dict[str, int]:
        """Return, by key, the tokens of the items that the context has from somewhere else."""
        had, layout = self.delivered, self.layout
        unsent = [e for e in entries if e.key in had.client_loaded or e.key not in had.whole]
        return {e.key: e.tokens for e in unsent if not layout.has_body(e) and layout.has_whole(e)}

    def _focus_within(self, rule: Entry) -> list[Segments]:
        return [path.segments for path in self.task.focus if rule.scope.covers(path.segments)]

    def _carryover(
        self, deserving: list[Entry], covering: list[Entry], overflow: list[Entry]
    ) -> Carryover:
        """Return what later selections need. Workspace-wide rules come back by themselves."""
        scoped = [rule for rule in covering if self.nearness.get(rule.id) != 0]
        touched = [rule for rule in scoped if self.nearness.get(rule.id, 0) >= FRESH_NEARNESS]
        best = self.shortlist.matches[:_TOPIC_ITEMS]
        return Carryover(
            in_use=[e.key for e in _unique(deserving, touched) if self.layout.has_whole(e)],
            waiting_rules=[r.key for r in scoped[:_RULES_CONSIDERED] if self._still_waits(r)],
            topic={entry.key: round(self.shortlist.scores[entry.id], 3) for entry in best},
            overflow=[rule.key for rule in overflow if not self.layout.has_whole(rule)],
            rule_tokens_left=self.layout.rule_tokens_left,
        )

    def _still_waits(self, entry: Entry) -> bool:
        """Return whether a later block could send something of an item that this one has not."""
        if entry.kind != RULE and self.layout.has_body(entry):
            return False
        if self.layout.has_earlier_sections(entry):
            return self._has_stale_sections(entry)
        return not (self.layout.has_whole(entry) or self.layout.is_too_large(entry))

    def _entries(self, keys: Sequence[str]) -> list[Entry]:
        entries = self.knowledge.entries_by_key(keys)
        return [entries[key] for key in keys if key in entries]

    def _unsent(self, *groups: list[Entry]) -> list[Entry]:
        return [entry for entry in _unique(*groups) if not self.layout.has_whole(entry)]


def _unique(*groups: list[Entry]) -> list[Entry]:
    return list({entry.id: entry for group in groups for entry in group}.values())
