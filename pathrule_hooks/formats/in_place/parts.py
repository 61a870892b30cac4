"""The files and sections that `notes` demotes, and the sections that `exclude` takes out."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from pathrule_hooks.formats.in_place.catalog import Found
from pathrule_hooks.formats.in_place.facts import NOWHERE
from pathrule_hooks.formats.in_place.item_reader import read_whole
from pathrule_hooks.formats.instruction_files import real_place
from pathrule_hooks.kinds import MEMORY, RULE
from pathrule_hooks.knowledge.config import InPlace
from pathrule_hooks.knowledge.config_values import SectionEntry
from pathrule_hooks.knowledge.headings import Heading, Sections
from pathrule_hooks.knowledge.scope import Scope, expand_braces, fold, segments_of


@dataclass(frozen=True)
class Division:
    """One file's text, and its sections that the config names."""

    sections: Sections
    noted: list[Heading]
    excluded: list[Heading]

    def text_to_send(self) -> str:
        return self.sections.text(None, self.excluded)

    def texts(self) -> list[str]:
        """Return the whole text, what may be sent of it, and what may be sent as a rule."""
        cuts: list[list[Heading]] = [[], self.excluded, self.noted + self.excluded]
        return [self.sections.text(None, without) for without in cuts]


class Divider:
    """Applies those entries to the files of one search."""

    def __init__(self, root: str, settings: InPlace) -> None:
        self._root = root
        self._settings = settings
        # A folder of notes may hold an AGENTS.md, so only a file's own path demotes it.
        named = [choice.lstrip("/") for path in settings.notes for choice in expand_braces(path)]
        self._demoted = {fold(real_place(root, path) or "") for path in named}
        # By real path, each file that an entry with a heading names.
        self.divisions: dict[str, Division] = {}

    def demoted_if_named(self, found: Found) -> Found:
        return demoted(found) if fold(found.file) in self._demoted else found

    def division(self, found: Found) -> Division | None:
        """Return how a file is divided, or None if no entry names a heading in it."""
        if found.file not in self.divisions:
            noted, excluded = (
                [entry for entry in entries if names_file(self._root, entry, found.file)]
                for entries in (self._settings.noted_sections, self._settings.excluded_sections)
            )
            if noted or excluded:
                sections = Sections(self._body(found))
                self.divisions[found.file] = Division(
                    sections, _headings(sections, noted), _headings(sections, excluded)
                )
        return self.divisions.get(found.file)

    def parts(self, found: Found) -> list[Found]:
        """Return what is left of a file, and then a memory for each demoted section."""
        division = self.division(found)
        if division is None:
            return [found]
        if found.kind != RULE or found.patterns == NOWHERE:
            return [replace(found, without=_anchors(division.excluded))]
        rest = replace(found, without=_anchors(division.noted + division.excluded))
        return [rest, *self.noted_sections(demoted(found))]

    def noted_sections(self, found: Found) -> list[Found]:
        """Return an item like `found` for each of its sections that `notes` names."""
        division = self.division(found)
        if division is None:
            return []
        named = division.noted + division.excluded
        return [
            replace(
                found,
                section=heading.anchor,
                without=_anchors(each for each in named if each != heading and heading.holds(each)),
            )
            for heading in division.noted
            if not any(each.holds(heading) for each in division.excluded)
        ]

    def _body(self, found: Found) -> str:
        with suppress(Exception):  # loading the file will say what is wrong with it
            return read_whole(self._root, found).body
        return ""


def demoted(found: Found) -> Found:
    """Return a rule as a memory with the same scope, and anything else as it is."""
    return replace(found, kind=MEMORY, is_demoted=True) if found.kind == RULE else found


def names_file(root: str, entry: SectionEntry, file: str) -> bool:
    """Return whether an entry names a real path: by that path, a pattern or a link."""
    is_link = real_place(root, entry.file.lstrip("/")) == file
    return is_link or Scope.of([entry.file]).covers(segments_of(file))


def _headings(sections: Sections, entries: list[SectionEntry]) -> list[Heading]:
    return list(dict.fromkeys(each for entry in entries for each in sections.named(entry.heading)))


def _anchors(headings: Iterable[Heading]) -> list[str]:
    return sorted({heading.anchor for heading in headings})
