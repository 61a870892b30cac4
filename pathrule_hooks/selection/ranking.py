"""How well each item matches a prompt. docs/selection.md has the formulas.

The index stores each term's weight in each item, as if all stood in one paragraph, so a first pass
only adds them up. A second pass rescores the best few of each kind by their paragraphs and pairs.
Nearness in meaning then raises or lowers that score.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, product

from pathrule_hooks.kinds import KINDS, MEMORY
from pathrule_hooks.selection.model import Knowledge, Origin, Query
from pathrule_hooks.selection.reach import Reach

# A match this good is worth any size, one that comes close is a title, and a weak one only sorts.
THRESHOLD = 1.0
TITLE_THRESHOLD = 0.75 * THRESHOLD
WEAK_THRESHOLD = 0.3 * THRESHOLD
# In words.
LONG_PROMPT = 12
TELLING_TITLE = 3
TRIGGERS_PER_ITEM = 32
PARAGRAPH_SHARE = 0.4
_LENGTH_POWER = 0.4
_LONG_POWER = 0.2
_PAIR_DAMPING = 1.2
_MAX_PAIRS = 150
# A cosine between these two says little. Beyond them, an item loses or gains at this rate.
_FAR_COSINE, _NEAR_COSINE, _MEANING_WEIGHT = 0.25, 0.42, 2.5
# Among fewer memories than this, chance brings none so near. The band then narrows in proportion.
_MANY_MEMORIES = 45
# Some sentence of a long prompt matches by chance more often than the whole prompt does.
_SENTENCE_SHARE = 0.7
# A follow-up with no match this good builds on the prompt before it.
_PLAIN_MATCH = 1.1 * THRESHOLD
_FOLLOW_UP_SHARE, _TOPIC_SHARE = 1.5, 0.7
# A trigger counts only for what it shares with the prompt beyond about one telling word.
_TRIGGER_FLOOR, _TRIGGER_SHARE = 0.8, 2.2
# The first pass keeps this many items.
_CANDIDATES = 500
# The second pass takes this many of each kind, with at least this score and share of the best.
_RESCORED_PER_KIND, _RESCORED_FLOOR, _RESCORED_SHARE = 8, 0.45 * THRESHOLD, 0.45

# By item id.
Scores = dict[int, float]


def score(
    knowledge: Knowledge, query: Query, topic: Mapping[str, float], reach: Reach | None = None
) -> Scores:
    """Return the score of each item within reach that shares words or meaning with the prompt."""
    return best_of(score_parts(knowledge, query, topic, reach))


def score_parts(
    knowledge: Knowledge, query: Query, topic: Mapping[str, float], reach: Reach | None = None
) -> list[Scores]:
    """Return the scores for the whole prompt, and then those for each of its sentences."""
    if not query.words:
        return []
    # Beside a paste, the sentences are the prompt.
    share = 1.0 if query.has_paste else _SENTENCE_SHARE
    parts = [_score_part(knowledge, query, reach, 1.0)]
    parts += [_score_part(knowledge, sentence, reach, share) for sentence in query.sentences]
    if query.has_paste:
        parts = [best_of(parts)]
    scores = parts[0]
    if topic and max(best_of(parts).values(), default=0.0) < _PLAIN_MATCH:
        for key, entry in knowledge.entries_by_key(topic).items():
            if entry.id in scores:
                scores[entry.id] = _FOLLOW_UP_SHARE * scores[entry.id] + _TOPIC_SHARE * topic[key]
    return parts


def best_of(parts: list[Scores]) -> Scores:
    """Return each item's highest score."""
    best = parts[0].copy() if parts else {}
    for scores in parts[1:]:
        best |= {item: own for item, own in scores.items() if own > best.get(item, -1.0)}
    return best


def best_first(knowledge: Knowledge, scores: Scores, least: float) -> list[int]:
    """Return the ids that score at least `least`, by score and then by rank."""
    passing = [item for item, own in scores.items() if own >= least]
    passing.sort(key=knowledge.ranks.__getitem__)
    return sorted(passing, key=scores.__getitem__, reverse=True)


class QueryTerms:
    """A query's terms, each between spaces so that it can be found in `Knowledge.stems`."""

    def __init__(self, knowledge: Knowledge, query: Query, kind: str) -> None:
        at = KINDS.index(kind)
        # What each term is worth among the items of this kind.
        self._worth = {
            f" {term} ": posting.worth[at]
            for word in query.words
            for term in word
            if (posting := knowledge.posting(term)) and posting.worth[at]
        }
        pairs = (pair for words in query.pairs[:_MAX_PAIRS] for pair in product(*words))
        self._pairs = [(f" {first} ", f" {second} ") for first, second in pairs]

    def present_in(self, stems: str) -> dict[str, float]:
        """Return the terms that a text has, with their worth."""
        return {term: worth for term, worth in self._worth.items() if term in stems}

    def pair_score(self, stems: str, present: Mapping[str, float]) -> float:
        """Return what a text scores for words that stand together both in it and in the query."""
        total = 0.0
        for first, second in self._pairs:
            if first in present and second in present:
                count = stems.count(first + second[1:])
                total += (present[first] + present[second]) / 2 * count / (count + _PAIR_DAMPING)
        return total

    def adjustment(self, stems: str) -> float:
        """Return what an item gains by its pairs, less what lies outside its best paragraph."""
        present = self.present_in(stems)
        text = stems.partition("\t")[0]
        headline, *paragraphs = text.split("\n")
        in_body = {t: worth for t, worth in present.items() if t in text and t not in headline}
        sums = (sum(worth for t, worth in in_body.items() if t in each) for each in paragraphs)
        scattered = sum(in_body.values()) - max(sums, default=0.0)
        return self.pair_score(stems, present) - PARAGRAPH_SHARE * scattered

    def is_title_of(self, stems: str, word_count: int) -> bool:
        """Return whether a prompt of that many words is mostly an item's title."""
        title = set(stems[: stems.find("\n")].partition("|")[0].split())
        is_telling = len(title) >= max(TELLING_TITLE, word_count / 2)
        return is_telling and all(f" {term} " in self._worth for term in title)


def _score_part(knowledge: Knowledge, query: Query, reach: Reach | None, share: float) -> Scores:
    """Return scores for a prompt or a sentence, whose words count for `share` of their worth."""
    scores = {item: share * own for item, own in _score_words(knowledge, query, reach).items()}
    band = (_NEAR_COSINE - _FAR_COSINE) * min(knowledge.memory_count / _MANY_MEMORIES, 1)
    cosines = knowledge.similarities(query.text, scores, _FAR_COSINE + band) if query.text else {}
    for item, cosine in (reach.narrow(cosines) if reach else cosines).items():
        if cosine < _FAR_COSINE:
            loss = _MEANING_WEIGHT * (_FAR_COSINE - cosine)
            scores[item] = max(scores.get(item, 0.0) - loss, 0.0)
            continue
        near = _FAR_COSINE + band if _is_own_memory(knowledge, item) else _NEAR_COSINE
        if cosine > near:
            scores[item] = scores.get(item, 0.0) + _MEANING_WEIGHT * (cosine - near)
    return scores


def _is_own_memory(knowledge: Knowledge, item: int) -> bool:
    return knowledge.kind_of(item) == MEMORY and knowledge.origin_of(item) < Origin.INSTRUCTION


def _score_words(knowledge: Knowledge, query: Query, reach: Reach | None) -> Scores:
    # One word alone is seldom a question. In a long prompt, chance matches pile up.
    count = len(query.words)
    scale = max(count + 1, 3) ** -_LENGTH_POWER * max(count / LONG_PROMPT, 1) ** -_LONG_POWER
    sums = _sum_weights(knowledge, query)
    sums = reach.narrow(sums) if reach else sums
    cut_off = sorted(sums.values())[-_CANDIDATES] if len(sums) > _CANDIDATES else 0.0
    scores = {item: own * scale for item, own in sums.items() if own >= cut_off}
    least = min(_RESCORED_FLOOR, max(scores.values(), default=0.0))
    by_kind = defaultdict(list)
    for item in best_first(knowledge, scores, least):
        by_kind[knowledge.kind_of(item)].append(item)
    for kind, ranked in by_kind.items():
        terms = QueryTerms(knowledge, query, kind)
        rescored = _worth_rescoring(knowledge, ranked, scores, reach)
        for item in rescored:
            stems = knowledge.stems(item)
            scores[item] += terms.adjustment(stems) * scale
            # Such a prompt means the item, however common each of its words is.
            if scores[item] < THRESHOLD and terms.is_title_of(stems, count):
                scores[item] = THRESHOLD
        # The others have not been checked, and must not pass those that have.
        lowest = min(scores[item] for item in rescored)
        scores |= {
            item: lowest for item in ranked if scores[item] > lowest and item not in rescored
        }
    return scores


def _sum_weights(knowledge: Knowledge, query: Query) -> Scores:
    """Return each item's sum of weights for the query's words, with that of its best trigger."""
    sums: Scores = {}
    by_trigger: dict[int, float] = {}
    for word in query.words:
        postings = [posting for posting in map(knowledge.posting, word) if posting]
        _add_best(sums, [zip(p.numbers, p.weights, strict=True) for p in postings])
        _add_best(by_trigger, [zip(p.triggers, p.trigger_weights, strict=True) for p in postings])
    passing = [(at, own) for at, own in by_trigger.items() if own > _TRIGGER_FLOOR]
    for item, best in _largest((at // TRIGGERS_PER_ITEM, own) for at, own in passing).items():
        sums[item] = sums.get(item, 0.0) + _TRIGGER_SHARE * (best - _TRIGGER_FLOOR)
    return sums


def _add_best(sums: dict[int, float], by_stem: list[Iterable[tuple[int, float]]]) -> None:
    """Add one word's weights to the sums. Of its stems in several languages, the best counts."""
    weights = by_stem[0] if len(by_stem) == 1 else _largest(chain(*by_stem)).items()
    for key, weight in weights:
        sums[key] = sums.get(key, 0.0) + weight


def _largest(pairs: Iterable[tuple[int, float]]) -> dict[int, float]:
    """Return the largest value for each key, if that is above zero."""
    largest: dict[int, float] = {}
    for key, value in pairs:
        if value > largest.get(key, 0.0):
            largest[key] = value
    return largest


def _worth_rescoring(
    knowledge: Knowledge, ranked: list[int], scores: Scores, reach: Reach | None
) -> list[int]:
    """Return the best few of one kind. Of items with the same body, the first stands for all."""
    chosen: list[int] = []
    bodies, least = set(), _RESCORED_SHARE * scores[ranked[0]]
    for item in ranked:
        if len(chosen) == _RESCORED_PER_KIND or scores[item] < least:
            break
        if knowledge.twins[item] not in bodies:
            chosen.append(item)
            if reach is None or reach.surely_applies(item):
                bodies.add(knowledge.twins[item])
    return chosen
