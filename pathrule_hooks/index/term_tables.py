"""The rows that are kept for each term and spelling, changed one item at a time."""

from collections import Counter, defaultdict

from pathrule_hooks.fast.table_draft import Draft
from pathrule_hooks.index import weights
from pathrule_hooks.index.item_terms import ItemTerms
from pathrule_hooks.index.query import spelling_groups
from pathrule_hooks.index.records import Outline
from pathrule_hooks.index.weights import Occurrences
from pathrule_hooks.selection.ranking import TRIGGERS_PER_ITEM


class TermTables:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._touched: dict[str, Occurrences] = {}
        self._word_changes: Counter[str] = Counter()

    def add(self, number: int, terms: ItemTerms) -> None:
        early, in_headline = set(terms.early), terms.in_headline
        for term, count in terms.everywhere.items():
            counts = weights.packed(count, in_headline.get(term, 0), term in early)
            self._occurrences(term).in_text[number] = counts
        for at, trigger in enumerate(terms.triggers, number * TRIGGERS_PER_ITEM):
            for term in trigger:
                self._occurrences(term).triggers.append(at)
        self._word_changes.update(terms.words)

    def remove(self, number: int, terms: ItemTerms) -> None:
        for term in terms.everywhere:
            del self._occurrences(term).in_text[number]
        for at, trigger in enumerate(terms.triggers, number * TRIGGERS_PER_ITEM):
            for term in trigger:
                self._occurrences(term).triggers.remove(at)
        self._word_changes.subtract(terms.words)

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
