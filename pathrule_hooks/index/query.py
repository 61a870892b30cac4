"""From a prompt to the words that are ranked on."""

from __future__ import annotations

from pathrule_hooks.delivery.model import Query
from pathrule_hooks.index.languages import FOLLOW_UP, FOLLOW_UP_OPENERS, language_of
from pathrule_hooks.index.terms import meaningful, stem, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.delivery.model import Word
    from pathrule_hooks.index.reader import Index

_END_LENGTH = 2000
_REQUEST_LINES = 3
_FOLLOW_UP_WORDS = 20
_REPAIRS = 8
REPAIRABLE_LENGTHS = range(5, 21)


def ends_of(prompt: str) -> str:
    """People put the request before or after what they paste, so a long middle is left out."""
    if len(prompt) <= 2 * _END_LENGTH:
        return prompt
    return f"{prompt[:_END_LENGTH]}\n{prompt[-_END_LENGTH:]}"


def make_query(index: Index, prompt: str) -> Query:
    text = ends_of(prompt)
    found = words_of(text)
    asked = words_of(_request_in(text))
    language = language_of(asked or found)
    words = {
        word: tuple(sorted({stem(word, each) for each in index.languages}))
        for word in meaningful(list(dict.fromkeys(asked + found)), language)
    }
    known = index.postings({term for stems in words.values() for term in stems})
    unknown = [w for w, stems in words.items() if not any(term in known for term in stems)]
    for word in [w for w in unknown if len(w) in REPAIRABLE_LENGTHS and w.isalpha()][:_REPAIRS]:
        repaired = _repair(index, word)
        if repaired:
            words[word] = tuple(sorted({stem(repaired, each) for each in index.languages}))
    request = _distinct([words[word] for word in asked if word in words])
    everything = _distinct(list(words.values()))
    return Query(everything, request if len(request) < len(everything) else ())


def is_follow_up(prompt: str) -> bool:
    words = words_of(prompt[:_END_LENGTH])
    return 0 < len(words) <= _FOLLOW_UP_WORDS and (
        words[0] in FOLLOW_UP_OPENERS or words[1:2] == ["about"] or not FOLLOW_UP.isdisjoint(words)
    )


def spelling_groups(word: str) -> tuple[str, str]:
    """One slip in a word of five letters leaves its first two or its last two alone."""
    return f"{word[:2]}-", f"-{word[-2:]}"


def _request_in(text: str) -> str:
    """The sentences at either end of a prompt that has logs or code in it."""
    lines = [line for line in text.split("\n") if line.strip()]
    if len(lines) <= _REQUEST_LINES:
        return ""
    ends = dict.fromkeys(lines[:_REQUEST_LINES] + lines[-_REQUEST_LINES:])
    return "\n".join(line for line in ends if _is_sentence(line))


def _is_sentence(line: str) -> bool:
    if line[0] in " \t$[{" or line[0].isdigit() or line.rstrip()[-1] in ";{}":
        return False
    tokens = line.split()
    plain = sum(token.strip(".,:?!()").replace("'", "").isalpha() for token in tokens)
    return plain >= 0.7 * len(tokens) and (len(tokens) > 2 or not line.isascii())


def _repair(index: Index, word: str) -> str | None:
    """The workspace's word that is one slip away, if there is one."""
    near = [
        other
        for other in index.spellings(spelling_groups(word))
        if -1 <= len(other) - len(word) <= 1 and _is_one_slip(word, other)
    ]
    return near[0] if near else None


def _is_one_slip(typed: str, meant: str) -> bool:
    at = 0
    while typed[at : at + 1] == meant[at : at + 1] and at < len(typed):
        at += 1
    typed, meant = typed[at:], meant[at:]
    swapped = typed[1::-1] + typed[2:]
    return meant in (typed[1:], swapped) or meant[1:] in (typed, typed[1:])


def _distinct(words: list[Word]) -> list[Word]:
    return list(dict.fromkeys(words))
