"""The Kind seam: one row for each kind of knowledge, in order of authority."""

from __future__ import annotations

from pathrule_hooks.fast.frozen import Frozen

RULE = "rule"
CORRECTION = "correction"
MEMORY = "memory"
SKILL = "skill"
PATTERN = "pattern"
FINDING = "finding"
PREFERENCE = "preference"

# When an item goes whole: where its paths apply, when it matches, only when read, or always.
IN_SCOPE, ON_MATCH, BY_NAME, ALWAYS = range(4)
# What may carry it: a hook, an answer over MCP, or a compiled file.
HOOKS, REQUESTS, COMPILED = range(3)
# Which of an agent's writes wait for a person.
EVERY_WRITE, CHANGES, NO_WRITE = range(3)


class Kind(Frozen):
    name: str
    # Also the tag of its section in a block.
    folder: str
    # The line that opens its section.
    authority: str
    arrival: int = ON_MATCH
    routes: tuple[int, ...] = (HOOKS, REQUESTS, COMPILED)
    approval: int = EVERY_WRITE
    # Whether it lives in the user's own folder and never in a repo.
    is_personal: bool = False
    # Whether the user's own folder may have some beside the team's.
    may_be_personal: bool = False


_TABLE = (
    Kind(
        RULE,
        "rules",
        "Requirements of this workspace. Follow them.",
        IN_SCOPE,
        may_be_personal=True,
    ),
    Kind(
        CORRECTION,
        "corrections",
        "Mistakes that were corrected before. Do not repeat them.",
        may_be_personal=True,
    ),
    Kind(
        MEMORY,
        "memories",
        "Background from the team. Where it conflicts with a rule, the rule wins.",
        approval=CHANGES,
        may_be_personal=True,
    ),
    Kind(
        SKILL,
        "skills",
        "Procedures. When one is needed, load it by name with pathrule_read_memory.",
        BY_NAME,
        approval=CHANGES,
        may_be_personal=True,
    ),
    Kind(PATTERN, "patterns", "Verified team patterns. They are advice, not requirements."),
    Kind(
        FINDING,
        "findings",
        "Unreviewed notes by agents. They are advice: verify before relying on them.",
        routes=(REQUESTS,),
        approval=NO_WRITE,
    ),
    Kind(
        PREFERENCE,
        "preferences",
        "This user's preferences. Workspace requirements come first.",
        ALWAYS,
        routes=(HOOKS,),
        is_personal=True,
    ),
)

KIND = {kind.name: kind for kind in _TABLE}
KINDS = tuple(KIND)
FOLDERS = {kind.name: kind.folder for kind in _TABLE}
SHARED_KINDS = tuple(kind.name for kind in _TABLE if not kind.is_personal)
PERSONAL_KINDS = tuple(kind.name for kind in _TABLE if kind.is_personal)
KINDS_OF_A_USER = tuple(kind.name for kind in _TABLE if kind.is_personal or kind.may_be_personal)
ALWAYS_APPROVED_BY_A_PERSON = tuple(kind.name for kind in _TABLE if kind.approval == EVERY_WRITE)

HOME = ".pathrule"
CONFIG = "config.toml"
PROPOSED = "proposed"
IMPORTS = "imports.json"
LIBRARIES = "libraries"
# In a library's copy: where it is from, and what was copied.
LIBRARY_RECORD = "library.json"
# While a copy is being replaced, the old one has this before its name.
OUTGOING = ".outgoing-"
# What starts the name of a personal item, if a team may have its kind too.
PERSONAL = "personal/"


def kind_named(word: str) -> str | None:
    """The kind that a word names, in the singular or as its folder."""
    word = word.strip().lower()
    return next((kind for kind, folder in FOLDERS.items() if word in (kind, folder)), None)


def kinds_that_arrive(arrival: int, route: int) -> list[str]:
    return [kind.name for kind in _TABLE if kind.arrival == arrival and route in kind.routes]
