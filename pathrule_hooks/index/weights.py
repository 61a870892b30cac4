"""Each term's BM25F weight in each item. Statistics are kept for each kind apart."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator

from pathrule_hooks.index.records import Record
from pathrule_hooks.selection import ranking

K1 = 1.2
B = 0.75
TRIGGER_WEIGHT = 2
# Triggers lift chance matches too. Scaling them back lets one threshold serve items with and
# without them, so that adding triggers to some items does not hide the others.
TRIGGERED_SCALE = 0.86
# In a handful of items, a word that they all share is still a rare word.
_SMALLEST_COLLECTION = 30
# A term in more items than this says little, so only the items where it weighs most are kept.
_MAX_POSTINGS = 1000
# A prompt that is an item's title matches it, however common each of the words is.
_TELLING_TITLE = 3
_TITLE_MARGIN = 1.05


def postings(records: list[Record]) -> Iterator[tuple[str, bytes, bytes]]:
    """Rows of a term, the positions in `records` that have it, and its weight at each."""
    numbers: dict[str, array[int]] = defaultdict(lambda: array("I"))
    weights: dict[str, array[float]] = defaultdict(lambda: array("f"))
    by_kind: dict[str, dict[int, Record]] = defaultdict(dict)
    for number, record in enumerate(records):
        by_kind[record.kind][number] = record
    for group in by_kind.values():
        for number, weighted in _weigh(group):
            for term, weight in weighted.items():
                numbers[term].append(number)
                weights[term].append(weight)
    for term in sorted(numbers):
        kept, kept_weights = numbers[term], weights[term]
        if len(kept) > _MAX_POSTINGS:
            best = sorted(range(len(kept)), key=kept_weights.__getitem__)[-_MAX_POSTINGS:]
            kept = array("I", [kept[at] for at in best])
            kept_weights = array("f", [kept_weights[at] for at in best])
        yield term, kept.tobytes(), kept_weights.tobytes()


def _weigh(group: dict[int, Record]) -> Iterator[tuple[int, dict[str, float]]]:
    in_text: Counter[str] = Counter()
    anywhere: Counter[str] = Counter()
    for record in group.values():
        in_text.update(record.terms.keys())
        anywhere.update(record.terms.keys() | record.trigger_terms.keys())
    size = max(len(group), _SMALLEST_COLLECTION)
    rarity = [_idf(count, size) / _idf(1, size) for count in range(len(group) + 1)]
    average = sum(sum(record.terms.values()) for record in group.values()) / len(group) or 1
    for number, record in group.items():
        stretch = 1 - B + B * sum(record.terms.values()) / average
        counts = {term: count / stretch for term, count in record.terms.items()}
        for term, count in record.trigger_terms.items():
            counts[term] = counts.get(term, 0) + TRIGGER_WEIGHT * count
        items_with, scale = (anywhere, TRIGGERED_SCALE) if record.trigger_terms else (in_text, 1)
        weighted = {t: scale * tf / (K1 + tf) * rarity[items_with[t]] for t, tf in counts.items()}
        if len(record.title_terms) >= _TELLING_TITLE:
            least = _TITLE_MARGIN * ranking.weight_to_pass(len(record.title_terms))
            weighted |= {term: max(weighted[term], least) for term in record.title_terms}
        yield number, weighted


def _idf(count: int, size: int) -> float:
    return math.log(1 + (size - count + 0.5) / (count + 0.5))
