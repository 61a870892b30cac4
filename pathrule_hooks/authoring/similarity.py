"""Finding items that say nearly the same thing."""

import math
import re
from collections import Counter, defaultdict

from pathrule_hooks.knowledge.items import Item

# The share of their words that two items have in common.
_ALIKE = 0.7
_CANDIDATES = 20
_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7a3]|\w{3,}|\d+")


def most_alike(item: Item, others: list[Item]) -> Item | None:
    words = _words(item)
    scored = [(_overlap(words, _words(other)), at) for at, other in enumerate(others)]
    overlap, at = max(scored, default=(0.0, 0))
    return others[at] if overlap >= _ALIKE else None


def near_duplicates(items: list[Item]) -> list[tuple[Item, Item]]:
    """Each item that repeats an earlier one, with that one."""
    words = [_words(item) for item in items]
    counts = Counter(word for found in words for word in found)
    having: dict[str, list[int]] = defaultdict(list)
    pairs = []
    for at, own in enumerate(words):
        # Two sets that overlap this much must share one of their rarest words.
        ranked = sorted(own, key=lambda word: (counts[word], word))
        rarest = ranked[: len(own) - math.ceil(_ALIKE * len(own)) + 1]
        sharing = Counter(other for word in rarest for other in having[word][:_CANDIDATES])
        for other, _ in sharing.most_common(_CANDIDATES):
            if _overlap(own, words[other]) >= _ALIKE:
                pairs.append((items[at], items[other]))
                break
        for word in rarest:
            having[word].append(at)
    return pairs


def _words(item: Item) -> set[str]:
    # The body alone when it has enough to go by: a new title does not make new knowledge.
    body = set(_WORD.findall(item.body.lower()))
    return body if len(body) >= 6 else body | set(_WORD.findall(item.title.lower()))


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)
