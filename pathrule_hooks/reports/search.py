"""Finding approved items by their words and meaning, wherever they apply."""

import re
from dataclasses import dataclass

from pathrule_hooks.authoring.lookup import key_of
from pathrule_hooks.index.query import make_query
from pathrule_hooks.index.reader import Index
from pathrule_hooks.index.scan import Scan
from pathrule_hooks.index.text.terms import stem, words_of
from pathrule_hooks.knowledge.item import Item
from pathrule_hooks.knowledge.item_reader import try_load
from pathrule_hooks.knowledge.problems import shown_path
from pathrule_hooks.knowledge.text import heading_of, one_line, read_text
from pathrule_hooks.reports.answers import name_in, without_stale_findings
from pathrule_hooks.selection import ranking

_EXCERPT_WIDTH = 160
_WIDTH_BEFORE_MATCH = 40
# One match in a title outweighs any number in a body.
_TITLE_WEIGHT = 10


@dataclass(frozen=True)
class Hit:
    """One item that was found, with the fields of `pathrule search --json`."""

    item: str
    kind: str
    name: str
    title: str
    in_place: bool
    file: str
    # The line of the file that matches best, or 0, and an excerpt of it.
    line: int
    text: str
    # 0 for an item that only has the words as they were typed.
    score: float


@dataclass(frozen=True, order=True)
class _Rank:
    # Whoever searches means every word, so an item that has them all goes first.
    has_every_word: bool
    score: float
    literal_weight: int


def search(index: Index, root: str, words: str, limit: int) -> tuple[list[Hit], int]:
    """Return the best hits, and how many more there are."""
    index = without_stale_findings(index, root)
    index.vectors.build_if_few()
    matcher = _Matcher(index, words)
    ranks = _rank_items(index, words, matcher)
    best = sorted(ranks, key=lambda key: ranks[key], reverse=True)[:limit]
    files = {key_of(file): file for file in Scan(root).files()}
    hits = [
        _hit(root, item, ranks[key].score, matcher)
        for key in best
        if key in files and (item := try_load(files[key], root)[0])
    ]
    return hits, len(ranks) - len(best)


class _Matcher:
    """Finds the searched words in text, both by their stems and literally."""

    def __init__(self, index: Index, words: str) -> None:
        self._languages = index.languages
        typed = list(dict.fromkeys(words.split()))
        self._literals = [re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.I) for word in typed]
        ranked = [word for word in typed if make_query(index, word).words]
        self._stems = self._stems_of(" ".join(ranked))

    def literal_weight(self, title: str, body: str) -> int:
        """Weigh the literal matches in an item. The result is 0 unless every word has one."""
        total = 0
        for literal in self._literals:
            weight = min(len(literal.findall(body)), _TITLE_WEIGHT - 1)
            if literal.search(title):
                weight += _TITLE_WEIGHT
            if not weight:
                return 0
            total += weight
        return total

    def count_matches(self, text: str) -> tuple[int, int]:
        """Return how many of the words a text has by stem, and how many literally."""
        literals = sum(bool(literal.search(text)) for literal in self._literals)
        return len(self._stems & self._stems_of(text)), literals

    def best_line(self, item: Item) -> str:
        """Return the line that matches best. The title is shown anyway, so any other wins."""
        lines = [*item.body.split("\n"), item.summary]
        lines = [line for line in lines if line.strip() and line != item.title]
        # Among equal matches, a heading that repeats the title comes last.
        lines.sort(key=lambda line: item.title in (heading_of(line) or ()))
        matching = [line for line in lines if any(self.count_matches(line))]
        return max(matching or [*lines, item.title], key=self.count_matches)

    def excerpt(self, line: str) -> str:
        """Return a line, cut around its best match if it is long."""
        if len(line) <= _EXCERPT_WIDTH:
            return line
        word = max(re.finditer(r"\S+", line), key=lambda found: self.count_matches(found[0]))
        start = max(min(word.start() - _WIDTH_BEFORE_MATCH, len(line) - _EXCERPT_WIDTH), 0)
        end = start + _EXCERPT_WIDTH
        # Cut between words where that keeps the match.
        if start and (space := line.find(" ", start - 1, word.start())) >= 0:
            start = space + 1
        if end < len(line) and (space := line.rfind(" ", word.end(), end + 1)) > 0:
            end = space
        return f"{'…' if start else ''}{line[start:end]}{'…' if end < len(line) else ''}"

    def _stems_of(self, text: str) -> set[str]:
        return {stem(word, language) for word in words_of(text) for language in self._languages}


def _rank_items(index: Index, words: str, matcher: _Matcher) -> dict[str, _Rank]:
    """Return the rank of each item that matches, by key."""
    query = make_query(index, words)
    scores = ranking.score(index, query, {})
    ids_by_word = [
        {number for posting in map(index.posting, terms) if posting for number in posting.numbers}
        for terms in query.words
    ]
    ranks = {}
    rows = index.titles()
    entries = index.entries(row.id for row in rows)
    for row in rows:
        body = index.text(entries[row.id]).partition("\n")[2]
        # Ranking drops words such as "go", which a person may well be looking for.
        literal = matcher.literal_weight(f"{row.title} {name_in(row.key)}", body)
        if literal or row.id in scores:
            has_every_word = literal > 0 or all(row.id in ids for ids in ids_by_word)
            ranks[row.key] = _Rank(has_every_word, scores.get(row.id, 0.0), literal)
    return ranks


def _hit(root: str, item: Item, score: float, matcher: _Matcher) -> Hit:
    line = matcher.best_line(item)
    return Hit(
        item=item.key,
        kind=item.kind,
        name=item.name,
        title=item.title,
        in_place=bool(item.read_from),
        file=shown_path(root, item.file),
        line=_line_number(item.file, line.strip()),
        text=matcher.excerpt(one_line(line)),
        score=round(score, 4),
    )


def _line_number(file: str, text: str) -> int:
    """Return the first line of a file that is this text, or else that contains it, or else 0."""
    lines = [line.strip() for line in read_text(file).text.split("\n")]
    if text in lines:
        return lines.index(text) + 1
    return next((number for number, line in enumerate(lines, 1) if text in line), 0)
