"""What selection takes and gives. Plain classes, since `dataclasses` is slow to import."""

from __future__ import annotations

from pathrule_hooks.knowledge.scope import Scope, Segments, segments_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    # One word of a prompt, as each language of the workspace would stem it.
    Word = tuple[str, ...]
    Postings = dict[str, tuple[Sequence[int], Sequence[float]]]
    Members = dict[str, tuple[int, ...]]
    # By form, then by key.
    Marks = dict[str, dict[str, str]]

# Why a selection is made.
START = "start"  # a first prompt follows
REFILL = "refill"  # a subagent started or a context was compacted, and no prompt follows
PROMPT = "prompt"
TOOL = "tool"
REQUEST = "request"  # an agent or a person asked

# How a path came into focus, weakest first.
WORKING_FOLDER, RECENT, FRESH = range(3)

# The forms in which an item reaches the model.
WHOLE = "whole"
TITLE = "title"
WITHDRAWN = "withdrawn"

# Both clients mangle hook output past 10,000.
HOOK_BYTES = 9500


class Focus:
    __slots__ = ("is_folder", "origin", "path", "segments")

    def __init__(self, path: str, is_folder: bool, origin: int) -> None:
        self.path = path
        self.segments = segments_of(path)
        self.is_folder = is_folder
        self.origin = origin


class Query:
    """A prompt's words; and for a long prompt, those of each sentence that a person wrote."""

    def __init__(
        self, words: Sequence[Word] = (), sentences: Sequence[Sequence[Word]] = ()
    ) -> None:
        self.words = words
        self.sentences = sentences


class Task:
    def __init__(self, occasion: str, focus: list[Focus], query: Query | None = None) -> None:
        self.occasion = occasion
        self.focus = focus
        self.query = query or Query()
        # The previous prompt's scores by key, when this prompt follows up on it.
        self.topic: dict[str, float] = {}
        # Keys that the running turn had whole, to go again if the context has lost them.
        self.owed: list[str] = []
        # Keys of rules that an earlier block had no room for.
        self.promised: list[str] = []
        # Whether knowledge may have changed since the context was last compared with it.
        self.sweep = True


class Budget:
    """Limits for one whole block. `largest` is the most tokens that any block may have."""

    def __init__(self, tokens: int, size: int = HOOK_BYTES, largest: int = 0) -> None:
        self.tokens = tokens
        self.size = size
        self.largest = max(largest, tokens)


class Entry:
    """An approved item as selection sees it: measured, but without its body."""

    __slots__ = (
        "brief", "brief_tokens", "digest", "id", "key", "kind", "line", "line_tokens",
        "patterns", "size", "title", "tokens",
    )  # fmt: skip

    def __init__(
        self,
        number: int,
        key: str,
        title: str,
        patterns: tuple[tuple[Segments, ...], tuple[Segments, ...]],
        digest: str,
        tokens: int,
        size: int,
        line: str,
        line_tokens: int,
        brief: str,
        brief_tokens: int,
    ) -> None:
        self.id = number
        self.key = key
        self.kind = key.partition("/")[0]
        self.title = title
        self.patterns = patterns
        self.digest = digest
        self.tokens = tokens
        self.size = size
        self.line = line
        self.line_tokens = line_tokens
        # The line with its summary, for an item too large for any block.
        self.brief = brief
        self.brief_tokens = brief_tokens

    @property
    def scope(self) -> Scope:
        return Scope(*self.patterns)


class Knowledge:
    """Approved items by id. Among equals, the lower id is strict or has the higher priority."""

    def kind_of(self, number: int) -> str:
        raise NotImplementedError

    def postings(self, terms: Iterable[str]) -> Postings:
        """For each known term, the ids of the items that have it and its weight in each."""
        raise NotImplementedError

    def scopes_above(self, paths: Iterable[Segments]) -> list[tuple[Scope, Members]]:
        """Each scope that is anchored at or above one of the paths, with its items by kind."""
        raise NotImplementedError

    def anchored_below(self, folder: Segments) -> set[int]:
        raise NotImplementedError

    def entries(self, numbers: Iterable[int]) -> dict[int, Entry]:
        raise NotImplementedError

    def entries_by_key(self, keys: Iterable[str]) -> dict[str, Entry]:
        raise NotImplementedError

    def text(self, entry: Entry) -> str:
        """The title line and the body, as they go into a block."""
        raise NotImplementedError


class Delivered:
    """What one context already has. Each mark is an item's digest, a space and its title."""

    def __init__(self) -> None:
        self.whole: dict[str, str] = {}
        self.titled: dict[str, str] = {}
        self.withdrawn: set[str] = set()

    def add(self, marks: Marks) -> None:
        """Take in one block, as `AgentIR.marks` gives it."""
        self.whole |= marks.get(WHOLE, ())
        self.titled |= marks.get(TITLE, ())
        if self.withdrawn:
            self.withdrawn.difference_update(marks.get(WHOLE, ()))
        for key in marks.get(WITHDRAWN, ()):
            self.titled.pop(key, None)
            if self.whole.pop(key, None):
                self.withdrawn.add(key)

    def has_whole(self, entry: Entry) -> bool:
        return self.whole.get(entry.key, "").startswith(entry.digest)

    def has_title(self, entry: Entry) -> bool:
        return self.titled.get(entry.key, "").startswith(entry.digest)


class Part:
    """One item in a block."""

    __slots__ = ("digest", "form", "key", "section", "text", "title", "tokens")

    def __init__(
        self, section: str, form: str, key: str, title: str, digest: str, text: str, tokens: int
    ) -> None:
        self.section = section
        self.form = form
        self.key = key
        self.title = title
        self.digest = digest
        self.text = text
        self.tokens = tokens


class AgentIR:
    """A selection: typed, in order and within its budget. It knows nothing of clients."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.more_rules = 0
        self.more_titles = 0
        self.tokens = 0
        # Not for the block: what this task has whole, whether it came now or before.
        self.relied_on: list[str] = []
        # Rules that still wait for room, and that a change of focus must not lose.
        self.promised: list[str] = []
        # The best matches' scores by key, for a follow-up to lean on.
        self.topic: dict[str, float] = {}
        # Whether every edit and withdrawal has now been told.
        self.is_settled = True

    def marks(self) -> Marks:
        marks: Marks = {}
        for part in self.parts:
            marks.setdefault(part.form, {})[part.key] = f"{part.digest} {part.title}"
        return marks
