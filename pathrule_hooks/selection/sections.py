"""The sections of a large item that best match a prompt."""

from __future__ import annotations

from pathrule_hooks.fast.frozen import Frozen
from pathrule_hooks.selection.block import extract_of
from pathrule_hooks.selection.model import Entry, Extract, Knowledge, Query
from pathrule_hooks.selection.ranking import Probe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from pathrule_hooks.selection.packing import Cost

_SHARE_OF_BEST = 0.7
_MOST_TOKENS = 700
_GAP = "[…]\n"


class Section(Frozen):
    mark: str
    heading: str
    # The headings, lead-in or table head that it stands under.
    context: str
    text: str
    # With its context.
    tokens: int
    stems: str


class Sections:
    def __init__(self, knowledge: Knowledge, entry: Entry, query: Query, largest: Cost) -> None:
        """A section past `largest` fits no block."""
        self._entry = entry
        self._all = knowledge.sections(entry)
        self._title_line = knowledge.text(entry).partition("\n")[0]
        scores = [0.0] * len(self._all)
        for asked in query.sentences or [query]:
            scores = [*map(max, scores, self._scores(Probe(knowledge, asked, entry.kind)))]
        fitting = [at for at in range(len(scores)) if self._fits([at], largest)]
        # Where only its title matches, an item's opening stands for it.
        ranked = sorted(fitting, key=scores.__getitem__, reverse=True)
        self._best = ranked[:1]
        for at in ranked[1:]:
            is_close = scores[at] and scores[at] >= _SHARE_OF_BEST * scores[ranked[0]]
            if is_close and sum(self._all[n].tokens for n in [*self._best, at]) <= _MOST_TOKENS:
                self._best.append(at)

    @property
    def best(self) -> list[Section]:
        return [self._all[at] for at in self._best]

    def extract(self, had: Container[str], room: Cost) -> Extract | None:
        """As many of the best as fit, less those whose marks the context has."""
        wanted = [at for at in self._best if self._all[at].mark not in had]
        while wanted and not self._fits(wanted, room):
            wanted.pop()
        return self._extract(wanted) if wanted else None

    def _scores(self, probe: Probe) -> list[float]:
        """A word that runs through the whole item says little about where to look."""
        found = [probe.present_in(section.stems) for section in self._all]
        spread = {term: sum(term in own for own in found) ** 0.5 for term in probe.worth}
        scores = []
        for section, own in zip(self._all, found, strict=True):
            present = {term: worth / spread[term] for term, worth in own.items()}
            counts = [(worth, section.stems.count(term)) for term, worth in present.items()]
            for_words = sum(worth * count / (count + 0.5) for worth, count in counts)
            scores.append(for_words + probe.for_pairs(section.stems, present))
        return scores

    def _fits(self, positions: list[int], room: Cost) -> bool:
        extract = self._extract(positions)
        return extract.tokens <= room[0] and extract.size <= room[1]

    def _extract(self, positions: list[int]) -> Extract:
        chosen, pieces, last = sorted(positions), [], -1
        for at in chosen:
            section = self._all[at]
            if at != last + 1:
                pieces += [_GAP] * (last >= 0) + [section.context] * bool(section.context)
            pieces.append(section.text)
            last = at
        title_line, ending = f"{self._title_line} (extract)", extract_of(self._entry.key)
        text = "\n".join([title_line, "\n".join(pieces).rstrip("\n"), ending])
        framing = len(f"{title_line}{ending}".encode()) // 2 + 3 * len(chosen)
        return Extract(
            text=text,
            tokens=framing + sum(self._all[at].tokens for at in chosen),
            size=len(text.encode()),
            receipt="",
            is_complete=False,
            sections=[self._all[at].mark for at in chosen],
        )
