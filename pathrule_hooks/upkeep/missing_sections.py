"""Entries of the form `FILE#Heading` in `[sources]` that lead nowhere."""

import difflib
import os
from contextlib import suppress

from pathrule_hooks.formats import instruction
from pathrule_hooks.formats.in_place.parts import names_file
from pathrule_hooks.kinds import CONFIG, KNOWLEDGE_DIR
from pathrule_hooks.knowledge.config import InPlace
from pathrule_hooks.knowledge.config_values import SectionEntry
from pathrule_hooks.knowledge.headings import Sections, as_title
from pathrule_hooks.knowledge.markdown import without_comments
from pathrule_hooks.knowledge.problems import Problem, Unreadable
from pathrule_hooks.knowledge.text import read_text


def missing_sections(root: str, settings: InPlace, sources: set[str]) -> list[Problem]:
    """Return a warning for each entry whose file or heading is gone. `sources` are being read."""
    by_key = {"notes": settings.noted_sections, "exclude": settings.excluded_sections}
    return [
        Problem(f"{KNOWLEDGE_DIR}/{CONFIG}", 0, f"`{entry}` in `{key}` {fault}")
        for key, entries in by_key.items()
        for entry in entries
        if (fault := _fault(root, entry, sources))
    ]


def _fault(root: str, entry: SectionEntry, sources: set[str]) -> str:
    named = [file for file in sources if names_file(root, entry, file)] or [entry.file]
    files = [file for file in named if os.path.isfile(f"{root}/{file}")]
    if not files:
        return "names a file that does not exist. Correct or remove it."
    texts = [_sections(f"{root}/{file}") for file in files]
    if any(sections.named(entry.heading) for sections in texts):
        return ""
    headings = [as_title(heading.text) for sections in texts for heading in sections.headings]
    near = difflib.get_close_matches(entry.heading, headings, n=1)
    fix = f"Did you mean `{entry.file}#{near[0]}`?" if near else "Correct or remove it."
    return f"names a heading that does not exist, so it has no effect. {fix}"


def _sections(file: str) -> Sections:
    with suppress(Unreadable):
        return Sections(without_comments(instruction.parse(read_text(file).text).body))
    return Sections("")
