"""Keys of other tools that say when a file applies. To ignore one would widen the item."""

from pathrule_hooks.knowledge.front_matter import values
from pathrule_hooks.knowledge.front_matter.syntax import Document, Field
from pathrule_hooks.knowledge.front_matter.vocabulary import TAG_KEYS
from pathrule_hooks.knowledge.problems import Unreadable

ALWAYS, BY_PATH, WHEN_RELEVANT, ON_REQUEST = "always", "by path", "when relevant", "on request"

_YES, _NO = ("true", "yes", "on"), ("false", "no", "off")
# By key, what each of its values means.
_MODES = {
    "inclusion": {
        "always": ALWAYS,
        "filematch": BY_PATH,
        "auto": WHEN_RELEVANT,
        "manual": ON_REQUEST,
    },
    "trigger": {
        "always_on": ALWAYS,
        "glob": BY_PATH,
        "model_decision": WHEN_RELEVANT,
        "manual": ON_REQUEST,
    },
    "disablemodelinvocation": dict.fromkeys(_YES, ON_REQUEST),
}


def mode_of(found: Field) -> str | None:
    return _MODES[found.key].get(values.as_word(found)) if found.key in _MODES else None


def modes_in(document: Document) -> dict[str | None, Field]:
    return {mode_of(found): found for found in document.fields if found.key in _MODES}


def paths_of(document: Document) -> tuple[str, ...]:
    """The scope of a file that has no `paths`."""
    pattern, modes = document.get("filematchpattern"), modes_in(document)
    paths = values.as_paths(pattern) if pattern and ALWAYS not in modes else ()
    if not paths and BY_PATH in modes:
        found = modes[BY_PATH]
        cause = f"`{found.key}: {found.inline[:40]}` limits it to some files, but none are given"
        raise Unreadable(found.line, cause, "Add `paths`.")
    return paths


def refuse_optional(document: Document, paths: tuple[str, ...]) -> None:
    """For a kind that always arrives: what its own tool would load only at times is withheld."""
    modes, switch = modes_in(document), document.get("alwaysapply")
    inclusion = document.get("inclusion")
    found = modes.get(ON_REQUEST) or modes.get(WHEN_RELEVANT)
    if not found and not paths and ALWAYS not in modes:
        found = switch if switch and values.as_word(switch) in _NO else inclusion
    # Only a file that was written for us has constraints, and they must stay in force.
    if found and not document.get("constraints"):
        raise Unreadable(
            found.line,
            f"`{found.key}: {found.inline[:40]}` says it is not always on, but here it would be",
            "Move it to memories/ or skills/, or remove that line.",
        )


def is_draft(document: Document) -> bool:
    found = document.get("draft")
    return found is not None and values.as_word(found) in _YES


def tags_of(document: Document) -> tuple[str, ...]:
    """They only help ranking, so a list that cannot be read is no reason to withhold a file."""
    tags: list[str] = []
    for found in (found for found in document.fields if found.key in TAG_KEYS):
        try:
            tags += values.as_list(found)
        except Unreadable:
            tags.append(found.inline)
    return tuple(dict.fromkeys(filter(None, tags)))
