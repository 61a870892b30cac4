"""The keys of front matter, and the slips that could hide one."""

import difflib
import re

from pathrule_hooks.knowledge.front_matter import syntax
from pathrule_hooks.knowledge.front_matter.syntax import PATH_KEYS, Document, Field
from pathrule_hooks.knowledge.kinds import FINDING
from pathrule_hooks.knowledge.problems import Unreadable

SPELLINGS = {
    "title": ("title",),
    "summary": ("summary", "description"),
    "paths": PATH_KEYS,
    "triggers": ("triggers",),
    "priority": ("priority",),
    "status": ("status",),
    "enforcement": ("enforcement",),
    "constraints": ("constraints",),
    "files": ("files",),
    "source": ("source",),
}
_MEANING = {spelling: key for key, spellings in SPELLINGS.items() for spelling in spellings}
_OTHER_WORDS = dict.fromkeys(("scope", "folder", "folders", "directory", "dir", "file"), "paths")
_OTHER_WORDS |= {
    "appliesto": "paths",
    "filepaths": "paths",
    "state": "status",
    "strict": "enforcement",
}
_OTHER_WORDS |= dict.fromkeys(("forbidtext", "forbidpath", "forbidcommand"), "constraints")
_RUN_ON = {
    "paths": r"""^(?!["'].*["']$).*(?:paths?|globs):\s*(?:\[.*\]|\S*[/*]\S*)$""",
    "status": r"""^(?!["'].*["']$).*status:\s*(?:proposed|rejected|archived)$""",
}
# Keys of other tools that only look like ours.
_FOREIGN = ("name", "date", "tags", "alwaysapply", "metadata", "patterns", "stack")


def known_fields(document: Document, kind: str, faults: list[Unreadable]) -> dict[str, Field]:
    fields: dict[str, Field] = {}
    for found in document.fields:
        faults += _buried_keys(found)
        key = _MEANING.get(found.key)
        if key in fields and (key != "summary" or found.key == fields[key].key):
            raise Unreadable(found.line, f"`{key}` is given twice", "Keep one.")
        if key and key not in fields:
            fields[key] = found
    for found in document.fields:
        _refuse_run_on(found, fields)
        meant = _probably_split(found) or _probably_meant(found.key, kind)
        if meant is None:
            continue
        fault = Unreadable(
            found.line, f"`{found.key}` is not a key here", f"Did you mean `{meant}`?"
        )
        if meant in ("paths", "status") and meant not in fields:
            raise fault
        faults.append(fault)
    return fields


def _probably_meant(key: str, kind: str) -> str | None:
    if key == "files" and kind != FINDING:
        return "paths"
    if key in _MEANING or key in _FOREIGN:
        return None
    return _OTHER_WORDS.get(key) or _nearest_key(key)


def _probably_split(found: Field) -> str | None:
    """A stray colon in a key, as in `p:aths: api`."""
    rest, colon, _ = found.inline.partition(":")
    is_split = colon and rest.isalpha() and found.key not in _MEANING
    return _nearest_key(found.key + rest.lower()) if is_split else None


def _nearest_key(word: str) -> str | None:
    near = difflib.get_close_matches(word, _MEANING, n=1, cutoff=0.75)
    return _MEANING[near[0]] if near else None


def _refuse_run_on(found: Field, fields: dict[str, Field]) -> None:
    """A lost line break leaves one field at the end of another."""
    for key, pattern in _RUN_ON.items():
        if key not in fields and re.search(pattern, found.inline, re.IGNORECASE):
            raise Unreadable(
                found.line,
                f"`{key}` is in the middle of this line",
                "Give it a line of its own, or put the whole value in quotes.",
            )


def _buried_keys(found: Field) -> list[Unreadable]:
    """Keys that are indented or bulleted into another field. Scope and status are never let by."""
    if found.key in ("constraints", "files", "metadata") or found.inline[:1] in ("|", ">"):
        return []
    faults = []
    for number, text in found.nested:
        word = re.match(r"\W*(\w+)\W*[:=：]", text)
        key = _nearest_key(syntax.plain_key(word[1])) if word else None
        is_trigger = found.key == "triggers" and text.lstrip().startswith("-")
        if key is None or syntax.is_filler(text) or (is_trigger and not _is_field(text)):
            continue
        cause = f"`{text.strip()[:40]}` is indented under `{found.key}`"
        fault = Unreadable(number, cause, "Start it at the beginning of the line.")
        if key in ("paths", "status"):
            raise fault
        faults += [fault] if found.key in _MEANING else []
    return faults


def _is_field(entry: str) -> bool:
    pattern = r"\s*- +(?:(?:paths?|globs):\s*(?:\[.*|\S+)|status:\s*(?:proposed|rejected|archived))"
    return re.fullmatch(pattern, entry, re.IGNORECASE) is not None
