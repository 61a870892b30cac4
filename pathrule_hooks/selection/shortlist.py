"""What a task deserves, before the ledger and the budget have their say.

Ranking comes first so that a repeated prompt does not dig up weaker matches.
"""

from __future__ import annotations

from pathrule_hooks.knowledge.kinds import (
    ALWAYS,
    BY_NAME,
    HOOKS,
    ON_MATCH,
    REQUESTS,
    RULE,
    kinds_that_arrive,
)
from pathrule_hooks.selection import ranking
from pathrule_hooks.selection.delivered import Delivered
from pathrule_hooks.selection.model import INSTRUCTION, NOTE, REQUEST, TOOL, Entry, Knowledge, Task
from pathrule_hooks.selection.reach import FRESH_NEARNESS, Reach

WHOLE_PER_KIND = 3
SHARE_OF_BEST = 0.8
TITLES = 12
_CLOSE_ITEMS = 5
_SKILLS = 3
_REQUESTED_TITLES = 40
_MATCHES_PER_KIND = 20
# Other tools' files and notes come in numbers, so only a few near misses are worth a title.
_NEAR_MISS = 0.45
_NEAR_MISSES = 3
# How much of its title a prompt must quote to bring a rule for a folder that nobody has touched.
_QUOTED_SHARE = 0.75
_TELLING_TITLE = 3


class Shortlist:
    def __init__(self, knowledge: Knowledge, task: Task, delivered: Delivered) -> None:
        self._knowledge = knowledge
        self._task = task
        self._delivered = delivered
        route = REQUESTS if task.occasion == REQUEST else HOOKS
        self._background = kinds_that_arrive(ON_MATCH, route)
        self._named_only = kinds_that_arrive(BY_NAME, route)
        self.reach = Reach(knowledge, task.focus)
        self.scores = self.reach.narrow(ranking.score(knowledge, task.query, task.earlier.topic))
        self.matches = self._best_matches()
        # Past the threshold, best first.
        self.relevant = self._past_threshold()
        self.rules = self._covering_rules()
        self.close = self._close_items()
        self.preferences = self.fetch(
            sorted(
                n for kind in kinds_that_arrive(ALWAYS, route) for n in self.reach.covering[kind]
            )
        )
        self.skills = self._also_applicable(self._named_only, set(), _SKILLS)[0]
        listed = {entry.id for entry in (*self.relevant, *self.close)} | set(self.rules)
        limit = _REQUESTED_TITLES if task.occasion == REQUEST else TITLES
        self.titles, self.more_titles = self._also_applicable(self._background, listed, limit)

    def goes_first(self, rule: Entry) -> bool:
        """Whether a covering rule plainly matches the prompt or is among the nearest."""
        return rule in self.relevant or self.reach.covering[RULE].get(rule.id) == self._nearest

    def is_premature(self, entry: Entry) -> bool:
        """A rule for an untouched folder waits for a touch, unless its title is all but quoted."""
        if entry.kind != RULE or entry.id in self.reach.covering[RULE]:
            return False
        # A heading such as "Guidelines" tells nothing.
        if entry.origin == INSTRUCTION and len(entry.title_terms) < _TELLING_TITLE:
            return True
        asked = {term for word in self._task.query.words for term in word}
        quoted = len(asked.intersection(entry.title_terms))
        return not quoted or quoted < _QUOTED_SHARE * len(entry.title_terms)

    def _best_matches(self) -> list[Entry]:
        """The best-scoring items that apply, a score of each kind."""
        scores = self.scores
        ranked = sorted([n for n, score in scores.items() if score >= ranking.TITLE_THRESHOLD])
        ranked.sort(key=scores.__getitem__, reverse=True)
        room = dict.fromkeys([RULE, *self._named_only, *self._background], _MATCHES_PER_KIND)
        chosen = []
        for number in ranked:
            kind = self._knowledge.kind_of(number)
            if room.get(kind):
                room[kind] -= 1
                chosen.append(number)
        return [entry for entry in self.fetch(chosen) if self.reach.applies(entry)]

    def _past_threshold(self) -> list[Entry]:
        by_kind: dict[str, list[Entry]] = {}
        for entry in self.matches:
            is_good = self.scores[entry.id] >= ranking.THRESHOLD
            if is_good and entry.kind not in self._named_only and not self.is_premature(entry):
                by_kind.setdefault(entry.kind, []).append(entry)
        passed = [
            entry
            for entries in by_kind.values()
            for entry in entries[:WHOLE_PER_KIND]
            if self.scores[entry.id] >= SHARE_OF_BEST * self.scores[entries[0].id]
        ]
        return [entry for entry in self.matches if entry in passed]

    def _covering_rules(self) -> list[int]:
        """Ids, since thousands can cover the focus and a block has room for few."""
        nearness = self.reach.covering[RULE]
        self._nearest = max(nearness.values(), default=0)
        matched = [entry.id for entry in self.matches if entry.id in nearness]
        plain = [entry.id for entry in self.relevant if entry.id in nearness]
        # Sorting is stable: among equally near rules, better matches and then lower ids lead.
        ranked = list(dict.fromkeys(matched + sorted(nearness)))
        return list(dict.fromkeys(plain + sorted(ranked, key=nearness.__getitem__, reverse=True)))

    def _close_items(self) -> list[Entry]:
        ranked = sorted(
            (-self.reach.covering[kind][number], -self.scores.get(number, 0.0), order, number)
            for order, kind in enumerate(self._background)
            for number in self.reach.close.intersection(self.reach.covering[kind])
            # Its own tool loads it only on request, however near.
            if self._knowledge.origin_of(number) != INSTRUCTION
        )
        relevant = {entry.id for entry in self.relevant}
        return self.fetch([row[-1] for row in ranked[:_CLOSE_ITEMS] if row[-1] not in relevant])

    def _also_applicable(
        self, kinds: list[str], listed: set[int], limit: int
    ) -> tuple[list[Entry], int]:
        """Weaker matches, then what merely covers the focus; and how many more there are."""
        task = self._task
        if not (task.query.words or task.occasion in (TOOL, REQUEST)):
            return [], 0
        covering: dict[int, int] = {}
        for kind in kinds:
            covering |= self.reach.covering[kind]
        if task.occasion == TOOL:
            covering = {n: near for n, near in covering.items() if near >= FRESH_NEARNESS}
        titled_kinds = kinds if kinds is self._named_only else [RULE, *kinds]
        matched = [e for e in self.matches if e.kind in titled_kinds and e.id not in listed]
        matched = self._earning_a_title(matched)
        rest = sorted(covering.keys() - listed - {entry.id for entry in matched})
        if task.occasion != REQUEST:
            origin_of = self._knowledge.origin_of
            rest = [
                n
                for n in rest
                if origin_of(n) < INSTRUCTION or (origin_of(n) == NOTE and covering[n])
            ]
        rest.sort(key=covering.__getitem__, reverse=True)
        chosen = matched[:limit] + self.fetch(rest[: max(limit - len(matched), 0)])
        return chosen, len(matched) + len(rest) - len(chosen)

    def _earning_a_title(self, matched: list[Entry]) -> list[Entry]:
        if self._task.occasion == REQUEST:
            return matched
        close = [
            entry
            for entry in matched
            if entry.origin >= INSTRUCTION
            and self.scores[entry.id] >= (ranking.THRESHOLD if entry.kind == RULE else _NEAR_MISS)
            and not self._delivered.is_listed_by_client(entry)
        ]
        return [e for e in matched if e.origin < INSTRUCTION or e in close[:_NEAR_MISSES]]

    def fetch(self, numbers: list[int]) -> list[Entry]:
        entries = self._knowledge.entries(numbers)
        return [entries[number] for number in numbers if number in entries]
