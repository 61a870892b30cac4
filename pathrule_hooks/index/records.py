"""All that the index needs from one item, worked out once for each version of its file."""

import marshal
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from pathrule_hooks.fast.fingerprints import fingerprint
from pathrule_hooks.index import item_text
from pathrule_hooks.index.query import REPAIRABLE_LENGTHS
from pathrule_hooks.index.text.languages import language_of
from pathrule_hooks.index.text.terms import meaningful, stem, words_of
from pathrule_hooks.knowledge.config import RULE_TOKENS
from pathrule_hooks.knowledge.items import PRIORITIES, Item
from pathrule_hooks.knowledge.kinds import SKILL
from pathrule_hooks.knowledge.markdown import passages_of
from pathrule_hooks.knowledge.passage import HEADING
from pathrule_hooks.knowledge.scope import Scope, Segments
from pathrule_hooks.selection.block import escape
from pathrule_hooks.selection.delivered import NO_FAMILY
from pathrule_hooks.selection.model import IMPORTED, INSTRUCTION, NOTE, OWN

HEADLINE_WEIGHT = 2


class Record(NamedTuple):
    kind: str
    key: str
    title: str
    summary: str
    rank: tuple[bool, int, bool]
    patterns: tuple[tuple[Segments, ...], tuple[Segments, ...]]
    tokens: int
    # The arguments of `Entry`, after its id.
    head: tuple[Any, ...]
    text: str
    # The role, length, marks, parent and tokens of each passage, marshalled.
    passages: bytes
    origin: int
    # The real path of a file that is read in place.
    file: str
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
    triggers = words_of("\n".join(item.triggers + item.tags))
    language = language_of(headline + body)
    own, situations = (
        meaningful(w, language) for w in (headline * HEADLINE_WEIGHT + body, triggers)
    )
    title_terms = tuple(_count_stems(meaningful(words_of(item.title), language), language))
    body_text = text.partition("\n")[2]
    passages = passages_of(body_text) if body_text else []
    marks = " ".join(mark for passage in passages for mark in passage.marks)
    sizes = [len(p.text.encode()) for p in passages if p.role != HEADING] or [0]
    origin, family = _provenance(item)
    return Record(
        kind=item.kind,
        key=item.key,
        title=item.title,
        summary=escape(item.summary),
        # A rule that takes several events would keep its equals waiting through all of them.
        rank=(not item.strict, PRIORITIES.index(item.priority), tokens > RULE_TOKENS),
        patterns=patterns,
        tokens=tokens,
        head=(
            *(item.kind, item.key, item_text.listed_title(item), patterns, fingerprint(text)),
            *(tokens, len(text.encode()), line, count_tokens(line), brief, count_tokens(brief)),
            *(origin, family, marks, min(sizes), max(sizes)),
            title_terms,
            fingerprint(item.summary) * bool(item.kind == SKILL and origin != OWN and item.summary),
        ),
        text=text,
        passages=marshal.dumps(
            [
                (
                    p.role,
                    len(p.text),
                    p.marks,
                    p.parent,
                    count_tokens(f"{p.text}\n") if passages[1:] else tokens,
                )
                for p in passages
            ]
        ),
        origin=origin,
        file=item.file if item.read_from else "",
        language=language,
        terms=_count_stems(own, language),
        title_terms=title_terms,
        trigger_terms=_count_stems(situations, language),
        words=" ".join(sorted(filter(_is_spelled, {*own, *situations}))),
        constraints=[(c.type, c.pattern, c.explanation) for c in item.active_constraints],
        strict=item.strict,
        cited=item.files,
    )


def _provenance(item: Item) -> tuple[int, str]:
    """Our own items are one family, and so are the parts of one imported file."""
    if item.read_from:
        return NOTE if item.is_note else INSTRUCTION, NO_FAMILY
    return (IMPORTED, fingerprint(item.source)) if item.source else (OWN, "own")


def _count_stems(words: list[str], language: str) -> dict[str, int]:
    stems: dict[str, int] = {}
    for word, count in Counter(words).items():
        term = stem(word, language)
        stems[term] = stems.get(term, 0) + count
    return stems


def _is_spelled(word: str) -> bool:
    return len(word) in REPAIRABLE_LENGTHS and word.isalpha()
