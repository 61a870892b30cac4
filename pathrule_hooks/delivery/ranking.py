"""BM25F. The index stores each term's weight in each item, so a prompt only adds them up."""

from __future__ import annotations

from pathrule_hooks.delivery.model import Knowledge, Query

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from pathrule_hooks.delivery.model import Postings, Word

# A match this good goes whole; one half as good is worth a title.
THRESHOLD = 0.55
TITLE_THRESHOLD = 0.2
_LENGTH_POWER = 0.3
_TOPIC_SHARE = 0.6
_PASTED_SHARE = 0.25
_LONG_PROMPT = 12


def score(knowledge: Knowledge, query: Query, topic: dict[str, float]) -> dict[int, float]:
    """How well each item matches, by id. Items that share no word with the prompt are absent."""
    if not query.words:
        return {}
    postings = knowledge.postings({term for word in query.words for term in word})
    scores = _score_words(query.words, postings)
    if query.request:
        # A pasted log must not drown the sentence that came with it.
        for number, own in _score_words(query.request, postings).items():
            whole = scores.get(number, 0.0)
            scores[number] = max(whole, own, own + _PASTED_SHARE * (whole - own / 2))
    if topic and max(scores.values(), default=0.0) < THRESHOLD:
        for key, entry in knowledge.entries_by_key(topic).items():
            if entry.id in scores:
                scores[entry.id] += _TOPIC_SHARE * topic[key]
    return scores


def _score_words(words: Sequence[Word], postings: Postings) -> dict[int, float]:
    sums: dict[int, float] = {}
    so_far = sums.get
    for word in words:
        found = [zip(*postings[term], strict=True) for term in word if term in postings]
        if not found:
            continue
        # Stems of one word count once: sorting leaves each item with its best.
        pairs = found[0] if len(found) == 1 else dict(sorted(p for f in found for p in f)).items()
        for number, weight in pairs:
            sums[number] = so_far(number, 0.0) + weight
    divisor = _divisor(len(words))
    return {number: total / divisor for number, total in sums.items()}


def _divisor(count: int) -> float:
    """Chance matches pile up in a long prompt, so past a dozen words it grows faster."""
    return float(count**_LENGTH_POWER * max(count / _LONG_PROMPT, 1) ** _LONG_POWER)


_LONG_POWER = 0.1
