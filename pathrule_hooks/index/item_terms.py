"""One item's text as the terms that it is ranked on."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from pathrule_hooks.index.query import REPAIRABLE_LENGTHS
from pathrule_hooks.index.text.languages import language_of
from pathrule_hooks.index.text.terms import meaningful, stem, words_of
from pathrule_hooks.knowledge.items import Item
from pathrule_hooks.selection.ranking import TRIGGERS_PER_ITEM

_EARLY_TERMS = 25
# Pairs and paragraphs are looked for in this many characters of an item's stems.
_SEARCHED = 30_000
# A listing belongs to the paragraph that introduces it.
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n(?!`)")
_stem = lru_cache(maxsize=100_000)(stem)


class ItemTerms(NamedTuple):
    everywhere: dict[str, int]
    in_headline: dict[str, int]
    # The first of its body, which tend to say what it is about.
    early: list[str]
    triggers: list[list[str]]
    # As spelled, for repairing a prompt's slips.
    words: list[str]


def terms_of(item: Item) -> tuple[ItemTerms, str, str, tuple[str, ...]]:
    """Its terms, its language, its stems as `Knowledge.stems` gives them, and its title's terms."""
    headline = [words_of(line) for line in (item.title, item.summary, *item.tags)]
    paragraphs = [
        [words_of(line) for line in paragraph.split("\n")]
        for paragraph in _PARAGRAPH_BREAK.split(item.body)
    ]
    triggers = [words_of(trigger) for trigger in item.triggers[:TRIGGERS_PER_ITEM]]
    written = [word for lines in (headline, *paragraphs) for line in lines for word in line]
    language = language_of(written)

    def stems(words: list[str]) -> list[str]:
        return [_stem(word, language) for word in meaningful(words, language)]

    top = [stems(line) for line in headline]
    said = {term for line in top for term in line}
    top += [[term] for term in dict.fromkeys(stems(_name_words(item))) if term not in said]
    body = [[stems(line) for line in lines] for lines in paragraphs]
    in_body = [term for lines in body for line in lines for term in line]
    in_headline = [term for line in top for term in line]
    spelled = meaningful([*{*written, *(word for line in triggers for word in line)}], language)
    terms = ItemTerms(
        everywhere=dict(Counter(in_headline + in_body)),
        in_headline=dict(Counter(in_headline)),
        early=sorted(set(in_body[:_EARLY_TERMS])),
        triggers=[sorted(set(stems(trigger))) for trigger in triggers],
        words=sorted(w for w in spelled if len(w) in REPAIRABLE_LENGTHS and w.isalpha()),
    )
    searched = "\n".join(map(_joined, [top, *body]))[:_SEARCHED]
    searched += f"\t{_joined([stems(trigger) for trigger in triggers])}"
    return terms, language, searched, tuple(dict.fromkeys(top[0]))


def stems_in(text: str, language: str) -> str:
    lines = (meaningful(words_of(line), language) for line in text.split("\n"))
    return _joined([[_stem(word, language) for word in line] for line in lines])


def _joined(lines: list[list[str]]) -> str:
    """Every term has a space on each side, and none stands next to one of another line."""
    return f" {' | '.join(' '.join(line) for line in lines if line)} "


def _name_words(item: Item) -> list[str]:
    """People name a file by its topic. An instruction file's name is only its tool's."""
    if item.read_from and not item.is_note:
        return []
    name = item.name.rpartition("/")[2].partition(".")[0]
    return [word for word in words_of(name.replace("_", " ")) if not word.isdigit()]
