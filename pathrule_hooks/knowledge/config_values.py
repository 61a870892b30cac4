"""Reading the value of one setting: a switch, a number, a folder or a list."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from pathrule_hooks.errors import PathruleError
from pathrule_hooks.kinds import kind_named
from pathrule_hooks.knowledge.brace_allowance import BraceAllowance
from pathrule_hooks.knowledge.front_matter.values import clean_paths
from pathrule_hooks.knowledge.scope import split_outside_braces
from pathrule_hooks.knowledge.text import one_line

Value = TypeVar("Value")

MAX_BAD_ENTRIES = 20
# Only a text's name starts a heading, since a folder may be called `C#`.
_SECTION_ENTRY = re.compile(
    r"(?is)(.*?\.(?:md|mdx|mdc|markdown|txt|[a-z]+rules(?:-code)?))\s*#+(.*)"
)


@dataclass(frozen=True)
class SectionEntry:
    """An entry of `notes` or `exclude` in the form `FILE#Heading`."""

    file: str
    heading: str

    def __str__(self) -> str:
        return f"{self.file}#{self.heading}"


@dataclass(frozen=True)
class BadValue:
    message: str
    # The entry of a list as it was written, by which its line is found.
    entry: str = ""


@dataclass(frozen=True)
class Entries(Generic[Value]):
    """What could be read of a list, and what could not."""

    good: tuple[Value, ...]
    bad: list[BadValue]


def boolean(key: str, value: object) -> bool:
    word = value.lower() if isinstance(value, str) else value
    if word is True or word == "true":
        return True
    if word is False or word == "false":
        return False
    raise PathruleError(f"`{key}` is {_shown(value)}", "Use true or false.")


def number(key: str, value: object, least: int, most: int) -> int:
    if type(value) is not int or not least <= value <= most:
        fix = f"Use a whole number from {least} to {most:,}."
        raise PathruleError(f"`{key}` is {_shown(value)}", fix)
    return value


def folder(key: str, value: object, base: str) -> str:
    if not isinstance(value, str) or "\0" in value:
        fix = 'Name a folder: "~/models/all-MiniLM-L6-v2".'
        raise PathruleError(f"`{key}` is {_shown(value)}", fix)
    return value and os.path.normpath(os.path.join(base, os.path.expanduser(value)))


def kinds(key: str, value: object) -> Entries[str]:
    def read(entry: object) -> list[str]:
        if kind := isinstance(entry, str) and kind_named(entry):
            return [kind]
        raise PathruleError(f"{_shown(entry)} is not a kind", 'List kinds: ["memory", "skill"].')

    return _read_each(key, value, read)


def paths(key: str, value: object) -> Entries[str]:
    allowance = BraceAllowance()
    return _read_paths(key, value, lambda entry: _paths_in(entry, allowance))


def paths_and_sections(key: str, value: object) -> Entries[str | SectionEntry]:
    allowance = BraceAllowance()

    def read(entry: object) -> list[str | SectionEntry]:
        found = _SECTION_ENTRY.fullmatch(entry) if isinstance(entry, str) else None
        if found is None:
            return [*_paths_in(entry, allowance)]
        if not found[2].strip() or found[1].lstrip().startswith("!"):
            fix = 'Name a section as in "AGENTS.md#API reference".'
            raise PathruleError(f"{_shown(entry)} is not a section", fix)
        return [SectionEntry(file, one_line(found[2])) for file in _paths_in(found[1], allowance)]

    return _read_paths(key, value, read)


def _paths_in(entry: object, allowance: BraceAllowance) -> list[str]:
    if not isinstance(entry, str):
        raise PathruleError(f"{_shown(entry)} is not a path", 'List paths: ["docs/decisions"].')
    return list(clean_paths([entry], allowance))


def _read_paths(key: str, value: object, read: Callable[[object], list[Value]]) -> Entries[Value]:
    """Read a list of patterns. Without one of its `!` entries, the rest would cover too much."""
    entries = _read_each(key, value, read)
    for bad in entries.bad:
        if bad.entry.startswith("!"):
            raise PathruleError(f"{bad.message} Until then, none of the list counts.")
    return entries


def _read_each(key: str, value: object, read: Callable[[object], list[Value]]) -> Entries[Value]:
    """Read each entry of a list by itself, so that a bad one costs none of the others."""
    good: list[Value] = []
    bad: list[BadValue] = []
    for entry in _entries(value):
        try:
            good += read(entry)
        except PathruleError as error:
            written = entry if isinstance(entry, str) else _shown(entry).replace("'", '"')
            bad.append(BadValue(f"in `{key}`, {error}", written))
        if len(bad) > MAX_BAD_ENTRIES:
            fix = f"More than {MAX_BAD_ENTRIES} entries are bad, so none of the list counts."
            raise PathruleError(f"{bad[0].message} {fix}")
    return Entries(tuple(dict.fromkeys(good)), bad)


def _entries(value: object) -> Iterator[object]:
    """Yield a list's entries. People also write several in one string, with commas."""
    for entry in value if isinstance(value, list) else [value]:
        if isinstance(entry, str) and not _SECTION_ENTRY.fullmatch(entry):
            yield from filter(None, map(str.strip, split_outside_braces(entry, ",;")))
        else:
            yield entry.strip() if isinstance(entry, str) else entry


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()  # as TOML has it
    try:
        return repr(value)[:60]
    except ValueError:
        return "a huge number"
