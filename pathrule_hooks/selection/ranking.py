"""BM25F. The index stores each term's weight in each item, so a prompt only adds them up."""

from __future__ import annotations

from pathrule_hooks.selection.model import Knowledge, Query

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from pathrule_hooks.selection.model import Postings, Word

# A match this good goes whole. A much weaker one is still worth a title.
THRESHOLD = 0.57
TITLE_THRESHOLD = 0.2
LONG_PROMPT = 12
_LENGTH_POWER = 0.3
_LONG_POWER = 0.2
_TOPIC_SHARE = 0.6


def score(knowledge: Knowledge, query: Query, topic: Mapping[str, float]) -> dict[int, float]:
    """How well each item matches, by id. Items that share no word with the prompt are absent."""
    if not query.words:
        return {}
    postings = knowledge.postings({term for word in query.words for term in word})
    scores = _score_words(query.words, postings)
    # Neither a pasted log nor the rest of a long message may drown the sentence that matters.
    for sentence in query.sentences:
        for number, own in _score_words(sentence, postings).items():
            if own > scores[number]:
                scores[number] = own
    if topic and max(scores.values(), default=0.0) < THRESHOLD:
        for key, entry in knowledge.entries_by_key(topic).items():
            if entry.id in scores:
                scores[entry.id] += _TOPIC_SHARE * topic[key]
    return scores


def weight_to_pass(words: int) -> float:
    """What each word of a prompt this long must weigh in an item for it to go whole."""
    return THRESHOLD / (words * _share_of_each(words))


def _share_of_each(words: int) -> float:
    """Chance matches pile up in a long prompt, so there each word counts for less still."""
    return float(words**-_LENGTH_POWER * max(words / LONG_PROMPT, 1) ** -_LONG_POWER)


def _score_words(words: Sequence[Word], postings: Postings) -> dict[int, float]:
    share = _share_of_each(len(words))
    sums: dict[int, float] = {}
    so_far = sums.get
    for word in words:
        found = [postings[term] for term in word if term in postings]
        for number, weight in zip(*found[0], strict=True) if len(found) == 1 else _best_of(found):
            sums[number] = so_far(number, 0.0) + weight * share
    return sums


def _best_of(found: list[tuple[Sequence[int], Sequence[float]]]) -> Iterable[tuple[int, float]]:
    """The stems of one word count once for each item."""
    best: dict[int, float] = {}
    for numbers, weights in found:
        for number, weight in zip(numbers, weights, strict=True):
            if weight > best.get(number, 0.0):
                best[number] = weight
    return best.items()
