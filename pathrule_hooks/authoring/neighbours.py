"""Finding the items that are about the same thing as a text, however loosely."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from pathrule_hooks.index.text.languages import ENGLISH
from pathrule_hooks.index.text.terms import meaningful, stem, words_of
from pathrule_hooks.knowledge.items import Item

_TEXT_READ = 4000
# A longer body, such as an instruction file's, may be about many things.
_ONE_TOPIC = 600
_PARAGRAPH_OR_LIST_ITEM = re.compile(r"\n\n|\n(?=[-*] |\d+\. )")
# Below this cosine, two texts share a word by chance.
_RELATED = 0.12
# Any advice has these, whatever it is about.
_ANY_ADVICE = {stem(word, ENGLISH) for word in ("use", "never", "always", "avoid", "prefer")}


class Neighbours:
    def __init__(self, items: Iterable[Item]) -> None:
        # An item, the part of its body that was read, and the number of terms in that.
        self._parts: list[tuple[Item, str, int]] = []
        self._having: dict[str, list[int]] = defaultdict(list)
        for item in items:
            self.add(item)

    def add(self, item: Item) -> None:
        parts = _PARAGRAPH_OR_LIST_ITEM.split(item.body) if len(item.body) > _ONE_TOPIC else []
        for text, body in [(text_of(item), item.body), *((part, part) for part in parts)]:
            terms = _terms(text)
            for term in terms:
                self._having[term].append(len(self._parts))
            self._parts.append((item, body, len(terms)))

    def nearest(self, text: str, count: int) -> list[Item]:
        """The best first. The body of a long one may be only the part that matches."""
        scores, best = self._scores(_terms(text)), dict[str, Item]()
        for at in sorted(scores, key=lambda at: -scores[at]):
            if len(best) == count or scores[at] < _RELATED:
                break
            item, body, _ = self._parts[at]
            best.setdefault(item.file + item.key, replace(item, body=body))
        return list(best.values())

    def _scores(self, terms: set[str]) -> dict[int, float]:
        """A shared word counts for more when few items have it."""
        shared: dict[int, float] = defaultdict(float)
        for term in sorted(terms & self._having.keys()):
            weight = 1 / (1 + math.log10(len(self._having[term])))
            for at in self._having[term]:
                shared[at] += weight
        return {at: shared[at] / math.sqrt(len(terms) * self._parts[at][2]) for at in shared}


def text_of(item: Item) -> str:
    return f"{item.title}\n{item.summary}\n{item.body}"


def _terms(text: str) -> set[str]:
    words = set(meaningful(words_of(text[:_TEXT_READ]), ENGLISH))
    return {stem(word, ENGLISH) for word in words} - _ANY_ADVICE
