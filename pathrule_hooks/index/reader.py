"""The index as selection and the reports see it."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, replace

from pathrule_hooks.index.packages import PackageRule
from pathrule_hooks.index.records import Outline, Patterns
from pathrule_hooks.index.semantic.vectors import Vectors
from pathrule_hooks.index.snapshot import Snapshot
from pathrule_hooks.index.text.languages import ENGLISH
from pathrule_hooks.index.text.tokens import vocabulary_path
from pathrule_hooks.kinds import MEMORY, RULE
from pathrule_hooks.knowledge.config import Config
from pathrule_hooks.knowledge.file_versions import file_version
from pathrule_hooks.knowledge.passage import Passage
from pathrule_hooks.knowledge.scope import Scope, Segments, fold
from pathrule_hooks.selection.model import Entry, Knowledge, Members, Origin, Posting
from pathrule_hooks.selection.sections import Section


@dataclass(frozen=True)
class Listed:
    id: int
    key: str
    title: str


class Index(Knowledge):
    """A workspace's approved items and settings at one moment. Threads may share it."""

    def __init__(
        self,
        snapshot: Snapshot,
        vectors: Vectors,
        config: Config,
        problems: list[str],
        signature: str,
        *,
        is_current: bool,
    ) -> None:
        self._snapshot = snapshot
        self.vectors = vectors
        self._tables = tables = snapshot.tables
        self._hidden: frozenset[int] = frozenset()
        self._entries: dict[int, Entry] = {}
        # Differs whenever a file does.
        self.signature = signature
        # False while some files are still waiting to be read.
        self.is_current = is_current
        self.problems = problems + [text for row in tables.rows.values() for text in row.problems]
        self.enabled = config.enabled
        self.wants_capture = config.capture
        self.wants_receipts = config.receipts
        self.prompt_tokens = config.prompt_tokens
        self.tool_tokens = config.tool_tokens
        # None where rules share those two budgets.
        self.rule_tokens = config.rule_budget
        self._is_estimated = not file_version(vocabulary_path())

        outlines = tables.outlines
        rules = [outline for outline in outlines.values() if outline.kind == RULE]
        self.has_packages = any(rule.patterns[0] != ((),) for rule in rules)
        self.total_tokens = sum(outline.tokens for outline in outlines.values())
        self.languages = sorted({outline.language for outline in outlines.values()} or {ENGLISH})
        self.has_cues = bool(tables.cued)
        self.has_sources = bool(tables.ids_by_source)
        self.memory_count = tables.counts[MEMORY, False]
        self.personal = frozenset(item for item, outline in outlines.items() if outline.is_personal)
        self.ranks = tables.ranks
        self.twins = tables.twins

    def without(self, items: Iterable[int]) -> "Index":
        """Return the same index with these items left out."""
        narrower = copy.copy(self)
        narrower._hidden = self._hidden.union(items)
        return narrower

    def kind_of(self, number: int) -> str:
        return self._tables.outlines[number].kind

    def origin_of(self, number: int) -> Origin:
        return self._tables.outlines[number].origin

    def posting(self, term: str) -> Posting | None:
        return self._snapshot.posting(term)

    def similarities(self, text: str, items: Iterable[int], least: float) -> dict[int, float]:
        return self.vectors.similarities(text, items, least)

    def rival_count(self, entry: Entry) -> int:
        counts = self._tables.counts
        own = counts[entry.kind, False]
        if entry.origin < Origin.INSTRUCTION:
            return own
        # A doc has many topics, and each of its sections is one more chance to match by accident.
        sections = len(self.sections(entry)) if entry.origin == Origin.DOC else 0
        return own + counts[entry.kind, True] + sections

    def stems(self, number: int) -> str:
        return self._snapshot.content(number).stems

    def scopes_above(self, paths: Iterable[Segments]) -> list[tuple[Scope, Members]]:
        return [
            (Scope(*patterns), {kind: self._shown(items) for kind, items in members.items()})
            for patterns in self._patterns_above(paths)
            for members in [self._tables.members[patterns]]
        ]

    def cued_above(self, paths: Iterable[Segments]) -> list[tuple[Scope, list[Outline]]]:
        """Return the scopes at or above these paths, with the items that an action may call for."""
        cued = self._tables.cued
        return [(Scope(*each), cued[each]) for each in self._patterns_above(paths) if each in cued]

    def cues_by_key(self) -> dict[str, tuple[str, ...]]:
        """Return, for people to read, what calls for each item in an action."""
        return {
            outline.key: (*map(str, outline.cues), *(f"`{text}`" for text in outline.quotations))
            for outlines in self._tables.cued.values()
            for outline in outlines
        }

    def anchored_below(self, folder: Segments) -> set[int]:
        return set(self._tables.ids_below.get("/".join(folder), ()))

    def entries(self, numbers: Iterable[int]) -> dict[int, Entry]:
        return {item: self._entry(item) for item in self._shown(numbers)}

    def entries_by_key(self, keys: Iterable[str]) -> dict[str, Entry]:
        known = self._tables.id_by_key
        found = self.entries(known[key] for key in keys if key in known)
        return {entry.key: entry for entry in found.values()}

    def text(self, entry: Entry) -> str:
        return self._snapshot.content(entry.id).text

    def passages(self, entry: Entry) -> list[Passage]:
        passages = self._snapshot.content(entry.id).passages
        if not self._is_overcounted(entry):
            return passages
        return [
            replace(passage, tokens=_likely_tokens(passage.tokens, len(passage.text.encode()) + 1))
            for passage in passages
        ]

    def sections(self, entry: Entry) -> list[Section]:
        return self._snapshot.content(entry.id).sections

    def summary(self, entry: Entry) -> str:
        return self._snapshot.content(entry.id).summary

    def file_of(self, entry: Entry) -> str:
        return self._tables.rows[entry.id].path

    def readme_of(self, folder: Segments) -> int | None:
        return self._tables.readmes.get(folder)

    def entries_read_from(self, file: str) -> list[Entry]:
        """Return the items that are read in place from this real path, its sections last."""
        return [*self.entries(self._tables.ids_by_source.get(file, ())).values()]

    def copies_of(self, file: str) -> list[Entry]:
        """Return the items that were imported from this real path, and not edited since."""
        return [*self.entries(self._snapshot.copies.get(file, ())).values()]

    def packages(self, names: Iterable[str]) -> list[PackageRule]:
        """Return the rules of the folders that go by any of these names."""
        return self._snapshot.packages.rules(names, self._tables.rules_by_folder)

    def ruled_paths_below(self, folder: str) -> list[str]:
        """Return the folded paths below a folder that a rule names without a wildcard."""
        start = f"{fold(folder)}/" if folder else ""
        return [path for path in self._tables.rules_by_folder if path.startswith(start)]

    def titles(self) -> list[Listed]:
        """Return every item in order, with its full title."""
        outlines = self._tables.outlines
        return [Listed(n, outlines[n].key, outlines[n].title) for n in self._shown(outlines)]

    def terms(self) -> list[str]:
        """Return every term that an item has, and some that an earlier version of one had."""
        return self._snapshot.database.terms()

    def spellings(self, groups: Iterable[str]) -> list[str]:
        """Return the workspace's words in these groups, the most common of each group first."""
        return [word for group in groups for word in self._snapshot.database.spellings(group)]

    def attached_paths(self, names: Iterable[str]) -> list[str]:
        """Return the paths that have knowledge attached and end in one of these folded names."""
        return sorted({at for name in names for at in self._tables.anchors_by_name.get(name, ())})

    def shortest_anchors(self, limit: int) -> list[str]:
        """Return folded paths that have knowledge attached, those nearest the root first."""
        return self._tables.anchors[:limit]

    def citations(self) -> dict[int, tuple[tuple[str, str], ...]]:
        """Return the files that each finding cites, with their digests."""
        return self._tables.citations

    def _patterns_above(self, paths: Iterable[Segments]) -> list[Patterns]:
        anchors = {"/".join(path[:depth]) for path in paths for depth in range(len(path) + 1)}
        return sorted({each for at in anchors for each in self._tables.scopes_at.get(at, ())})

    def _shown(self, items: Iterable[int]) -> list[int]:
        return [item for item in items if item not in self._hidden] if self._hidden else list(items)

    def _entry(self, item: int) -> Entry:
        if item not in self._entries:
            entry = self._snapshot.content(item).entry
            if self._is_overcounted(entry):
                entry = replace(entry, tokens=_likely_tokens(entry.tokens, entry.size))
            self._entries[item] = entry
        return self._entries[item]

    def _is_overcounted(self, entry: Entry) -> bool:
        """Return whether a cautious estimate would leave a third of the rules' budget unused."""
        return self._is_estimated and entry.kind == RULE and self.rule_tokens is not None


def _likely_tokens(estimate: int, size: int) -> int:
    return max(estimate * 2 // 3, min(estimate, (size + 2) // 4))
