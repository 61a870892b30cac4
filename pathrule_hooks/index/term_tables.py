"""The rows that are kept for each term and spelling, changed one item at a time."""

from collections import Counter, defaultdict
from typing import NamedTuple

from pathrule_hooks.fast.table_draft import Draft
from pathrule_hooks.index import weights
from pathrule_hooks.index.item_terms import ItemTerms
from pathrule_hooks.index.query import spelling_groups
from pathrule_hooks.index.records import Outline
from pathrule_hooks.index.weights import Occurrences
from pathrule_hooks.selection.ranking import TRIGGERS_PER_ITEM


class Counted(NamedTuple):
    outline: Outline
    terms: ItemTerms


class TermTables:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._touched: dict[str, Occurrences] = {}
        self._word_changes: Counter[str] = Counter()

    def change(self, number: int, before: Counted | None, after: Counted | None) -> None:
        """Most edits leave most of an item's terms as they were, and those are not touched."""
        old, new = _counts(before), _counts(after)
        is_alike = before and after and weights.weighs_alike(before.outline, after.outline)
        for term in old.keys() - new.keys():
            del self._occurrences(term).in_text[number]
        for term, counts in new.items():
            if not (is_alike and old.get(term) == counts):
                self._occurrences(term).in_text[number] = counts
        old_triggers, new_triggers = _triggers(number, before), _triggers(number, after)
        kept = old_triggers & new_triggers if is_alike else set()
        for term, trigger in old_triggers - kept:
            self._occurrences(term).triggers.remove(trigger)
        for term, trigger in new_triggers - kept:
            self._occurrences(term).triggers.append(trigger)
        self._word_changes.subtract(before.terms.words if before else ())
        self._word_changes.update(after.terms.words if after else ())

    def write(self, outlines: dict[int, Outline]) -> None:
        draft, statistics = self._draft, weights.statistics(outlines)
        known = set((draft.get("terms") or "").split())
        scale = weights.Scale(outlines, statistics)
        for term in known - self._touched.keys() if statistics != draft.get("statistics") else ():
            draft.put(f"term {term}", scale.posting(term, self._stored(term)))
        for term, found in self._touched.items():
            is_used = any(found)
            draft.put(f"occurrences {term}", found[:] if is_used else None)
            draft.put(f"term {term}", scale.posting(term, found) if is_used else None)
            (known.add if is_used else known.discard)(term)
        draft.put("terms", " ".join(known))
        draft.put("statistics", statistics)
        self._write_spellings()

    def _write_spellings(self) -> None:
        """By group, how many items have each word, the most common first."""
        groups: dict[str, dict[str, int]] = defaultdict(dict)
        for word, change in self._word_changes.items():
            for group in spelling_groups(word) if change else ():
                groups[group][word] = change
        for group, changes in groups.items():
            counts = Counter(self._draft.get(f"spellings {group}"))
            counts.update(changes)
            ranked = sorted((+counts).items(), key=lambda pair: (-pair[1], pair[0]))
            self._draft.put(f"spellings {group}", dict(ranked) or None)

    def _occurrences(self, term: str) -> Occurrences:
        if term not in self._touched:
            self._touched[term] = self._stored(term)
        return self._touched[term]

    def _stored(self, term: str) -> Occurrences:
        return Occurrences(*self._draft.get(f"occurrences {term}") or ({}, []))


def _counts(item: Counted | None) -> dict[str, int]:
    if item is None:
        return {}
    early, in_headline = set(item.terms.early), item.terms.in_headline
    return {
        term: weights.packed(count, in_headline.get(term, 0), term in early)
        for term, count in item.terms.everywhere.items()
    }


def _triggers(number: int, item: Counted | None) -> set[tuple[str, int]]:
    triggers = enumerate(item.terms.triggers if item else (), number * TRIGGERS_PER_ITEM)
    return {(term, at) for at, terms in triggers for term in terms}
