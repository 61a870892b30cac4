"""The kinds of knowledge, in order of authority, and the folder that holds each."""

RULE = "rule"
CORRECTION = "correction"
MEMORY = "memory"
SKILL = "skill"
PATTERN = "pattern"
FINDING = "finding"
PREFERENCE = "preference"

FOLDERS = {
    RULE: "rules",
    CORRECTION: "corrections",
    MEMORY: "memories",
    SKILL: "skills",
    PATTERN: "patterns",
    FINDING: "findings",
    PREFERENCE: "preferences",
}
KINDS = tuple(FOLDERS)
SHARED_KINDS = tuple(kind for kind in KINDS if kind != PREFERENCE)
ALWAYS_APPROVED_BY_A_PERSON = (RULE, CORRECTION, PATTERN, PREFERENCE)

HOME = ".pathrule"
CONFIG = "config.toml"
PROPOSED = "proposed"
IMPORTS = "imports.json"


def kind_named(word: str) -> str | None:
    """The kind that a word names, in the singular or as its folder."""
    word = word.strip().lower()
    return next((kind for kind, folder in FOLDERS.items() if word in (kind, folder)), None)
