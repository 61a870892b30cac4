"""What selection takes and gives."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, StrEnum, auto
from typing import Protocol, Self

from pathrule_hooks.knowledge.passage import Passage
from pathrule_hooks.knowledge.scope import Scope, Segments
from pathrule_hooks.selection.sections import Section

# One word of a prompt, as each language of the workspace would stem it.
Word = tuple[str, ...]
# The ids of a scope's items, by kind.
Members = dict[str, list[int]]
# The bytes that a block may have where no client says otherwise.
HOOK_BYTES = 9500
# A search over several folders names this many of their rules, and counts the others.
RULES_NAMED_BY_A_SEARCH = 8


class Trigger(Enum):
    """Why a selection is made."""

    SESSION_START = auto()  # a first prompt follows
    CONTEXT_RESET = auto()  # a subagent started or a context was compacted, and no prompt follows
    PROMPT = auto()
    TOOL = auto()
    OVERFLOW = auto()  # a further hook of the same event prints what did not fit
    REQUEST = auto()  # an agent or a person asked


class Lesson(Enum):
    """What a block may ask the agent to save."""

    STATED = auto()  # the prompt corrects the agent, or states a decision or a habit
    MENDED = auto()  # a command that had failed has passed in another form


class FocusOrigin(IntEnum):
    """How a path came into focus, weakest first."""

    WORKING_FOLDER = 0
    RECENT = 1  # an earlier event named or touched it
    CURRENT = 2  # this event did


class Form(StrEnum):
    """The form in which an item reaches the model. Session histories store these values."""

    WHOLE = "whole"
    TITLE = "title"
    PARTIAL = "partial"  # the first passages of a long rule, or some sections of another item
    RECALL = "recall"  # a line that says that an item from before applies to this action
    POINTER = "pointer"  # a line that says whose passages a rule repeats, or that a skill fits
    WITHDRAWN = "withdrawn"


class Origin(IntEnum):
    """Where an item's text is kept."""

    OWN = 0  # only in our own files
    IMPORTED = 1  # also in the file that it was imported from
    INSTRUCTION = 2  # in another tool's instruction file
    NOTE = 3  # in a folder of notes
    DOC = 4  # in the repo's docs, or demoted. Only a match brings it, and by section


@dataclass(frozen=True)
class Focus:
    """A path that a task is about."""

    path: str
    segments: Segments
    is_folder: bool
    origin: FocusOrigin
    # The part of the path that exists. The rest may be a planned file, or any word with a slash.
    existing: str = ""
    # False if it was only named or listed.
    is_opened: bool = True


@dataclass(frozen=True)
class Query:
    """A prompt, or one of its sentences, as items are ranked on it."""

    words: Sequence[Word] = ()
    # Words that stand next to each other once stopwords are gone.
    pairs: Sequence[tuple[Word, Word]] = ()
    # In a long prompt, each sentence that a person wrote.
    sentences: Sequence["Query"] = ()
    # Each of `words` as it was typed.
    spelled: Sequence[str] = ()
    # What its meaning is taken from, or "" to rank by words alone.
    text: str = ""
    # Whether the prompt has a log or code beside its sentences.
    has_paste: bool = False


@dataclass(frozen=True)
class Posting:
    """The items that have a term, and its weight in each."""

    numbers: Sequence[int]
    weights: Sequence[float]
    # How telling the term is among the items of each kind, in the order of `KINDS`.
    worth: Sequence[float]
    # Each trigger is its item's id times `TRIGGERS_PER_ITEM`, plus its position.
    triggers: Sequence[int]
    trigger_weights: Sequence[float]


@dataclass(frozen=True)
class Carryover:
    """What one selection leaves for the next in the same context."""

    # Keys of the items that the running turn has had whole. They go again after a compaction.
    in_use: Sequence[str] = ()
    # Keys of rules that bind but found no room, and that a change of focus must not lose.
    waiting_rules: Sequence[str] = ()
    # Keys of rules that earlier events put off until their paths are opened.
    deferred_rules: Sequence[str] = ()
    # The best matches' scores by key, for a follow-up to lean on.
    topic: Mapping[str, float] = field(default_factory=dict)
    # Keys of rules that fit the budget but not one hook's output.
    overflow: Sequence[str] = ()
    # What is left of the event's tokens for rules.
    rule_tokens_left: int = 0
    # Keys of the items that a line has recalled, which happens once in a context.
    recalled: Sequence[str] = ()


@dataclass(frozen=True)
class Task:
    """What a selection is made for."""

    trigger: Trigger
    focus: Sequence[Focus]
    query: Query = Query()
    earlier: Carryover = Carryover()
    # Whether items may have been edited or withdrawn since the context was compared with them.
    look_for_changes: bool = True
    # Keys of the rules of packages that the prompt mentions, and those packages' folders.
    package_rules: Sequence[str] = ()
    package_folders: Sequence[str] = ()
    # Keys of the rules of folders that were only searched. They are named, and not sent.
    searched_rules: Sequence[str] = ()
    # Keys of rules that are not to be sent yet, although they may cover the focus.
    deferred_rules: Sequence[str] = ()
    lesson: Lesson | None = None
    # By key, the items that the tool call calls for, each with what it matched.
    cued: Mapping[str, str] = field(default_factory=dict)
    # If the context is to start without instruction files, the folder that it starts in.
    opted_out_at: Segments | None = None


@dataclass(frozen=True)
class Cost:
    """The tokens and bytes that a text takes, or that there is room for."""

    tokens: int = 0
    size: int = 0

    @classmethod
    def of(cls, text: str, tokens: int) -> Self:
        return cls(tokens, len(text.encode()))

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.tokens + other.tokens, self.size + other.size)

    def __sub__(self, other: "Cost") -> "Cost":
        return Cost(self.tokens - other.tokens, self.size - other.size)

    def fits_in(self, room: "Cost") -> bool:
        return self.tokens <= room.tokens and self.size <= room.size


@dataclass(frozen=True)
class Budget:
    """Limits for one whole block."""

    tokens: int
    size: int = HOOK_BYTES
    # The tokens of the largest block that another event may send, if that is more.
    largest: int = 0
    # What is left of the rules' own tokens. With None they share `tokens` with the rest.
    rule_tokens: int | None = None
    # The rules' own tokens before any were spent.
    largest_rule: int = 0
    # Whether another hook prints before the model's next request.
    has_more_outputs: bool = False
    # The bytes of `size` that other workspaces have in the same output.
    taken: int = 0


@dataclass(frozen=True)
class Entry:
    """An approved item as selection sees it: measured, but without its body."""

    id: int
    kind: str
    key: str
    title: str
    patterns: tuple[tuple[Segments, ...], tuple[Segments, ...]]
    digest: str
    tokens: int
    size: int
    # The line that lists it by title.
    line: str
    line_tokens: int
    # The line with its summary, for an item too large for any block.
    brief: str
    brief_tokens: int
    origin: Origin
    # Items of one family may say the same thing, and none holds another's passages back.
    family: str
    # The hashes of its passages, in order.
    marks: Sequence[str]
    # In bytes. A passage is never cut.
    smallest_passage: int
    largest_passage: int
    title_terms: tuple[str, ...]
    # For a skill that other tools have too, a hash that its copies in other folders share.
    listing: str
    # Whether its file has sections that it lacks.
    is_part: bool

    @property
    def scope(self) -> Scope:
        return Scope(*self.patterns)


class Knowledge(Protocol):
    """A workspace's approved items. An id says nothing about order."""

    # By id, a unique rank. Strict items and those of higher priority have the lower ranks.
    ranks: Mapping[int, int]
    # By id, a number that items share if they are of one kind and have the same body.
    twins: Mapping[int, int]
    # Whether any item is read in place.
    has_sources: bool
    # The number of memories that are not read in place.
    memory_count: int
    # The ids of the user's own items, which go after the team's.
    personal: frozenset[int]

    def kind_of(self, number: int) -> str: ...
    def origin_of(self, number: int) -> Origin: ...
    def posting(self, term: str) -> Posting | None: ...
    def entries(self, numbers: Iterable[int]) -> dict[int, Entry]: ...
    def entries_by_key(self, keys: Iterable[str]) -> dict[str, Entry]: ...

    def similarities(self, text: str, items: Iterable[int], least: float) -> dict[int, float]:
        """Return, by id, a text's cosine with these items and with all that reach `least`.

        An item that has no vector is left out.
        """

    def rival_count(self, entry: Entry) -> int:
        """Return the size of an item's kind, plus its sections if it is a doc.

        Files read in place do not count against our own.
        """

    def stems(self, number: int) -> str:
        """Return an item's terms between spaces: headline, a line per paragraph, tab, triggers."""

    def scopes_above(self, paths: Iterable[Segments]) -> list[tuple[Scope, Members]]:
        """Return each scope that is anchored at or above one of the paths, with its items."""

    def anchored_below(self, folder: Segments) -> set[int]:
        """Return the ids of the items whose scope is anchored below a folder."""

    def readme_of(self, folder: Segments) -> int | None:
        """Return the id of a folder's own README, if that is an item."""

    def text(self, entry: Entry) -> str:
        """Return an item's title line and body, as they go into a block."""

    def passages(self, entry: Entry) -> list[Passage]:
        """Return the passages of all of `text` after the title line."""

    def sections(self, entry: Entry) -> list[Section]:
        """Return an item's sections, or none if it only goes whole."""


@dataclass(frozen=True)
class PassageHashes:
    """Which passages of which version of a text came under one key, in their order."""

    digest: str
    family: str
    hashes: tuple[str, ...]


@dataclass(frozen=True)
class Extract:
    """As much of an item as one block would show."""

    # Empty for the whole item as it is stored, which need not be read until it has a place.
    text: str
    cost: Cost
    passages: PassageHashes | None = None
    is_complete: bool = True
    # The tokens that are left out because the context has them from elsewhere.
    held_back: int = 0
    # By place, the fingerprint of each section that it shows, or "" for one that it withdraws.
    sections: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Part:
    """One item in a block."""

    section: str
    form: Form
    key: str
    title: str
    digest: str
    text: str
    tokens: int
    # For a rule or a listed skill, the passages that the context has under its key from now on.
    passages: PassageHashes | None = None
    sections: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class AgentIR:
    """A selection: typed, in order and within its budget. It knows nothing of clients."""

    parts: Sequence[Part] = ()
    # How many rules and memories apply but are only counted.
    more_rules: int = 0
    more_titles: int = 0
    # The number, in its context, of the block's request to save a lesson. 0 if it has none.
    capture: int = 0
    lesson: Lesson | None = None
    tokens: int = 0
    # The rest is not for the block.
    carryover: Carryover = Carryover()
    # Whether every edit and withdrawal has now been told.
    is_settled: bool = True
    # By key, the tokens that apply but that the context already had from elsewhere.
    held_back: Mapping[str, int] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        return not (self.parts or self.more_titles or self.capture)
