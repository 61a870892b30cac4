"""What a task deserves, before the ledger and the budget have their say.

Ranking comes first so that a repeated prompt does not dig up weaker matches.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from pathrule_hooks.kinds import MEMORY, RULE, Arrival, Route, kinds_that_arrive
from pathrule_hooks.selection import ranking
from pathrule_hooks.selection.delivered import Delivered
from pathrule_hooks.selection.model import Entry, Knowledge, Origin, Task, Trigger
from pathrule_hooks.selection.reach import FRESH_NEARNESS, Reach
from pathrule_hooks.selection.verdicts import judge

# This many are listed for coming close, which takes this share of their kind's best score.
_NEAR_MISSES, _NEAR_MISS_SHARE = 3, 0.5
_MATCHES_PER_KIND = 8
# A weak match must be among this many of its kind's first matches, and this many of all.
_WEAK_PER_KIND, _WEAK_IN_ALL = 6, 100
# Items that apply but match nothing are listed if they are this few, and else counted.
_FEW = 12
_CLOSE_ITEMS = 5
_SKILLS = 3
_REQUESTED_TITLES = 40
# How much of its title a prompt must quote to bring a rule for a folder that nobody has touched.
_QUOTED_SHARE = 0.75


class Shortlist:
    """Each list has its best item first."""

    def __init__(self, knowledge: Knowledge, task: Task, delivered: Delivered) -> None:
        self._knowledge = knowledge
        self._task = task
        self._delivered = delivered
        self._is_request = task.trigger == Trigger.REQUEST
        route = Route.REQUESTS if self._is_request else Route.HOOKS
        self._background_kinds = kinds_that_arrive(Arrival.ON_MATCH, route)
        self._skill_kinds = kinds_that_arrive(Arrival.BY_NAME, route)
        self.reach = Reach(knowledge, task.focus)
        self._rule_nearness = self.reach.covering[RULE]
        self._nearest = max(self._rule_nearness.values(), default=0)
        self._parts = ranking.score_parts(knowledge, task.query, task.earlier.topic, self.reach)
        self.scores = ranking.best_of(self._parts)
        self._ranked = ranking.best_first(knowledge, self.scores, ranking.WEAK_THRESHOLD)
        self.matches = self._best_matches()
        candidates = [e for e in self.matches if not (self._is_skill(e) or self.is_premature(e))]
        self.verdicts = judge(knowledge, candidates, self._parts)
        self.relevant = [entry for entry in candidates if self.verdicts[entry.id].passes]
        # Only ids, since thousands of rules can cover the focus and a block has room for few.
        self.rules = self._covering_rules()
        self.close = self._close_items()
        always = self._covering(kinds_that_arrive(Arrival.ALWAYS, route))
        self.preferences = self.fetch(self._by_rank(always))
        has_lists = task.query.words or task.trigger in (Trigger.TOOL, Trigger.REQUEST)
        self.skills = self._skills() if has_lists else []
        self.fitting_skill = self._fitting_skill()
        self.titles, self.more_titles = self._titles() if has_lists else ([], 0)

    def fetch(self, ids: list[int]) -> list[Entry]:
        entries = self._knowledge.entries(ids)
        return [entries[item] for item in ids if item in entries]

    def goes_first(self, rule: Entry) -> bool:
        """Return whether a covering rule plainly matches the prompt or is among the nearest."""
        return rule in self.relevant or self._rule_nearness.get(rule.id) == self._nearest

    def is_premature(self, entry: Entry) -> bool:
        """Return whether an item is a rule for an untouched folder, whose title is not quoted."""
        if entry.kind != RULE or entry.id in self._rule_nearness:
            return False
        # A heading such as "Guidelines" tells nothing.
        if entry.origin == Origin.INSTRUCTION and len(entry.title_terms) < ranking.TELLING_TITLE:
            return True
        asked = {term for word in self._task.query.words for term in word}
        quoted = len(asked.intersection(entry.title_terms))
        return not quoted or quoted < _QUOTED_SHARE * len(entry.title_terms)

    def _best_matches(self) -> list[Entry]:
        """Return the best-scoring items that apply: a few of each kind, and each body once."""
        most = _REQUESTED_TITLES // 2 if self._is_request else _MATCHES_PER_KIND
        kinds = {RULE, *self._skill_kinds, *self._background_kinds}
        chosen, bodies, counts = [], set(), Counter[str]()
        for position, item in enumerate(self._ranked):
            kind, body = self._knowledge.kind_of(item), self._knowledge.twins[item]
            is_weak = self.scores[item] < ranking.TITLE_THRESHOLD and not self._is_request
            if is_weak and position > _WEAK_IN_ALL:
                break
            has_room = counts[kind] < (_WEAK_PER_KIND if is_weak else most)
            is_wanted = kind in kinds and has_room and body not in bodies
            if is_wanted and (entry := self._first_copy(item)):
                for scores in (self.scores, *self._parts):
                    scores[entry.id] = scores.get(item, 0.0)
                counts[kind] += 1
                chosen.append(entry)
                if kind != RULE:  # a rule binds by its own paths, whatever another one says
                    bodies.add(body)
        return chosen

    def _first_copy(self, item: int) -> Entry | None:
        """Return an item if it applies, or the first copy of it in another tool's folder.

        Each prompt must choose the same copy, or a context would come to have both.
        """
        knowledge = self._knowledge
        copies = [knowledge.twins[item], item]
        are_in_place = all(knowledge.origin_of(each) == Origin.INSTRUCTION for each in copies)
        entries = self.fetch(
            copies if are_in_place and knowledge.kind_of(item) == MEMORY else [item]
        )
        return next(filter(self.reach.applies, entries), None)

    def _is_skill(self, entry: Entry) -> bool:
        return entry.kind in self._skill_kinds

    def _covering_rules(self) -> list[int]:
        """Return the covering rules: plain matches and then the nearest, with the user's last."""
        nearness = self._rule_nearness
        matched = [item for item in self._ranked if item in nearness]
        plain = [entry.id for entry in self.relevant if entry.id in nearness]
        # Sorting is stable: among equally near rules, better matches and then lower ranks lead.
        nearest = sorted(matched + self._by_rank(nearness), key=lambda item: -nearness[item])
        return sorted(dict.fromkeys(plain + nearest), key=self._knowledge.personal.__contains__)

    def _close_items(self) -> list[Entry]:
        """Return the background that is attached at or close to a path just named or touched."""
        nearness = {
            item: self.reach.covering[kind][item]
            for kind in self._background_kinds
            for item in self._by_rank(self.reach.close.intersection(self.reach.covering[kind]))
        }
        ranked = sorted(
            nearness, key=lambda n: (nearness[n], self.scores.get(n, 0.0)), reverse=True
        )
        # Another tool's file of this kind is one that the tool loads only on request.
        on_request = (Origin.INSTRUCTION, Origin.DOC)
        own = (item for item in ranked if self._knowledge.origin_of(item) not in on_request)
        first = self.fetch(list(islice(own, _CLOSE_ITEMS)))
        return [entry for entry in first if entry not in self.relevant]

    def _skills(self) -> list[Entry]:
        """Return the skills to list: those that match, and then those that apply."""
        matched = [entry for entry in self.matches if self._is_skill(entry)]
        if not self._is_request:
            # Other tools' skills come in numbers, so they have to come close.
            matched = [e for e in matched if e.origin < Origin.INSTRUCTION or self._comes_close(e)]
        rest = self._nearest_first(self._listable(self._skill_kinds), matched)
        return (matched + self.fetch(rest[: max(_SKILLS - len(matched), 0)]))[:_SKILLS]

    def _fitting_skill(self) -> Entry | None:
        """Return the skill that plainly fits the prompt, if one does."""
        best = next(filter(self._is_skill, self.matches), None)
        return best if best and self.scores[best.id] >= ranking.THRESHOLD else None

    def _titles(self) -> tuple[list[Entry], int]:
        """Return the items to list by title, and how many more apply.

        Weaker matches come first. With more than 12 unmatched items, only the ones attached to a
        path are listed, and with more than 12 of those, none.
        """
        whole = self.relevant + self.close
        weaker = [e for e in self.matches if e not in whole and not self._is_skill(e)]
        weaker = [entry for entry in weaker if entry.id not in self._rule_nearness]
        applying = self._listable(self._background_kinds)
        if self._is_request:
            weaker = weaker[:_REQUESTED_TITLES]
            rest = self._nearest_first(applying, whole + weaker)[: _REQUESTED_TITLES - len(weaker)]
        else:
            weaker = list(filter(self._comes_close, weaker))[:_NEAR_MISSES]
            few = applying
            if len(few) > _FEW:
                few = {item: near for item, near in applying.items() if near}
            rest = self._nearest_first(few, whole + weaker) if len(few) <= _FEW else []
        shown = {entry.id for entry in whole + weaker}.union(rest)
        return weaker + self.fetch(rest), len(applying) - len(shown & applying.keys())

    def _comes_close(self, entry: Entry) -> bool:
        """Return whether a match is good enough for a title, and its client does not list it."""
        is_other_tools_rule = entry.kind == RULE and entry.origin == Origin.INSTRUCTION
        least = ranking.THRESHOLD if is_other_tools_rule else ranking.TITLE_THRESHOLD
        best = next(self.scores[match.id] for match in self.matches if match.kind == entry.kind)
        is_close = self.scores[entry.id] >= max(least, _NEAR_MISS_SHARE * best)
        return is_close and not self._delivered.is_listed_by_client(entry)

    def _covering(self, kinds: list[str]) -> dict[int, int]:
        """Return the nearness of each item of these kinds that covers the focus."""
        covering: dict[int, int] = {}
        for kind in kinds:
            covering |= self.reach.covering[kind]
        return covering

    def _listable(self, kinds: list[str]) -> dict[int, int]:
        """Return the nearness of each item that is worth a title just for where it lies."""
        covering, origin_of = self._covering(kinds), self._knowledge.origin_of
        if self._task.trigger == Trigger.TOOL:
            covering = {item: near for item, near in covering.items() if near >= FRESH_NEARNESS}
        if not self._knowledge.has_sources:
            return covering
        if self._is_request:
            twins = self._knowledge.twins
            copies = {item for item in covering if twins[item] != item and twins[item] in covering}
            return {
                item: near
                for item, near in covering.items()
                if item not in copies or origin_of(item) != Origin.INSTRUCTION
            }
        # Of what is read in place, only a note that is attached to a path is.
        return {
            item: near
            for item, near in covering.items()
            if origin_of(item) < Origin.INSTRUCTION or (near and origin_of(item) == Origin.NOTE)
        }

    def _nearest_first(self, nearness: dict[int, int], without: list[Entry]) -> list[int]:
        """Return ids by nearness, or by score and then nearness if they are few."""
        ids = self._by_rank(nearness.keys() - {entry.id for entry in without})
        ids.sort(key=nearness.__getitem__, reverse=True)
        if len(ids) <= _FEW:
            ids.sort(key=lambda item: self.scores.get(item, 0.0), reverse=True)
        return ids

    def _by_rank(self, ids: Iterable[int]) -> list[int]:
        return sorted(ids, key=self._knowledge.ranks.__getitem__)
