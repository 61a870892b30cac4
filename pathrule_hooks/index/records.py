"""All that the index needs from one item, worked out once for each version of its file."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from pathrule_hooks.fast.fingerprints import fingerprint
from pathrule_hooks.index import item_text
from pathrule_hooks.index.query import REPAIRABLE_LENGTHS
from pathrule_hooks.index.text.languages import language_of
from pathrule_hooks.index.text.terms import meaningful, stem, words_of
from pathrule_hooks.knowledge.items import PRIORITIES, Item
from pathrule_hooks.knowledge.scope import Scope, Segments
from pathrule_hooks.selection.block import escape

HEADLINE_WEIGHT = 2


class Record(NamedTuple):
    kind: str
    key: str
    title: str
    summary: str
    rank: tuple[bool, int]
    patterns: tuple[tuple[Segments, ...], tuple[Segments, ...]]
    tokens: int
    # The arguments of `Entry`, after its id.
    head: tuple[Any, ...]
    text: str
    language: str
    terms: dict[str, int]
    title_terms: tuple[str, ...]
    trigger_terms: dict[str, int]
    words: str
    # Type, pattern and message of each active constraint.
    constraints: list[tuple[str, str, str]]
    strict: bool
    cited: tuple[tuple[str, str], ...]


def make_record(item: Item, count_tokens: Callable[[str], int]) -> Record:
    text, line, brief = (
        item_text.whole_text(item),
        item_text.title_line(item),
        item_text.brief_line(item),
    )
    scope = Scope.of(item.paths)
    patterns = (scope.included, scope.excluded)
    tokens = count_tokens(text)
    headline, body = words_of(f"{item.title}\n{item.summary}"), words_of(item.body)
    triggers = words_of("\n".join(item.triggers))
    language = language_of(headline + body)
    own, situations = (
        meaningful(w, language) for w in (headline * HEADLINE_WEIGHT + body, triggers)
    )
    return Record(
        kind=item.kind,
        key=item.key,
        title=item.title,
        summary=escape(item.summary),
        rank=(not item.strict, PRIORITIES.index(item.priority)),
        patterns=patterns,
        tokens=tokens,
        head=(
            *(item.kind, item.key, item_text.listed_title(item), patterns, fingerprint(text)),
            *(tokens, len(text.encode()), line, count_tokens(line), brief, count_tokens(brief)),
        ),
        text=text,
        language=language,
        terms=_count_stems(own, language),
        title_terms=tuple(_count_stems(meaningful(words_of(item.title), language), language)),
        trigger_terms=_count_stems(situations, language),
        words=" ".join(sorted(filter(_is_spelled, {*own, *situations}))),
        constraints=[(c.type, c.pattern, c.explanation) for c in item.active_constraints],
        strict=item.strict,
        cited=item.files,
    )


def _count_stems(words: list[str], language: str) -> dict[str, int]:
    stems: dict[str, int] = {}
    for word, count in Counter(words).items():
        term = stem(word, language)
        stems[term] = stems.get(term, 0) + count
    return stems


def _is_spelled(word: str) -> bool:
    return len(word) in REPAIRABLE_LENGTHS and word.isalpha()
