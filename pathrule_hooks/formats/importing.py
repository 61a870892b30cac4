"""Turning instruction files into knowledge, again and again without losing an edit."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import orjson

from pathrule_hooks.delivery.model import HOOK_BYTES
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.formats import splitting
from pathrule_hooks.formats.native import Instruction
from pathrule_hooks.formats.sources import Source, digest, find_sources
from pathrule_hooks.index.tokens import count_tokens
from pathrule_hooks.knowledge import editing, places
from pathrule_hooks.knowledge.config import load_config
from pathrule_hooks.knowledge.items import parse_item
from pathrule_hooks.knowledge.kinds import HOME, IMPORTS, MEMORY, SKILL
from pathrule_hooks.knowledge.problems import Problem, Unreadable
from pathrule_hooks.knowledge.scan import Scan
from pathrule_hooks.knowledge.text import heading_of, outside_fences, read_text
from pathrule_hooks.knowledge.workspace import is_inside

IMPORTED, UPDATED, UNCHANGED, CONFLICT, FAILED = (
    *("imported", "updated", "unchanged", "conflict", "failed"),
)
KEEP_SOURCE, KEEP_KNOWLEDGE = "source", "knowledge"

# Room for the section's frame and the title line.
_FRAME_TOKENS = 200
_FRAME_BYTES = 1000
_MAX_TITLE = 120


@dataclass
class Outcome:
    source: Source
    state: str
    files: list[str] = field(default_factory=list)
    detail: str = ""


class Manifest:
    """For each source, its digest at the last import and that of each file written from it."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._path = Path(root, HOME, IMPORTS)
        self.sources: dict[str, Any] = {}
        try:
            if self._path.exists():
                self.sources = orjson.loads(read_text(self._path).text)["sources"]
            files = [file for entry in self.sources.values() for file in entry["files"].keys()]  # noqa: SIM118
            is_sound = all(entry["digest"] for entry in self.sources.values())
        except (ValueError, LookupError, TypeError, AttributeError, Unreadable):
            files, is_sound = [], False
        home = str(self._path.parent.resolve())
        if not is_sound or not all(is_inside(home, f"{root}/{file}") for file in files):
            raise PathruleError(f"{HOME}/{IMPORTS} is damaged", "Restore it from git.")

    def save(self) -> None:
        options = orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS | orjson.OPT_APPEND_NEWLINE
        data = orjson.dumps({"version": 1, "sources": self.sources}, option=options)
        places.save(self._root, self._path, data)


class Importer:
    def __init__(self, root: str, *, dry_run: bool, keep: str | None = None) -> None:
        self._root = root
        self._dry_run = dry_run
        self._keep = keep
        self._manifest = Manifest(root)
        scan = Scan(root)
        config = load_config(scan)
        self._tokens = max(min(config.prompt_tokens, config.tool_tokens) - _FRAME_TOKENS, 100)
        self._taken = {(file.kind, file.name.lower()) for file in scan.files()}
        self._seen: dict[tuple[object, ...], str] = {}

    def run(self) -> list[Outcome]:
        outcomes = []
        known = self._manifest.sources
        # Of two sources with the same text, the one that has been imported stays the original.
        for source in sorted(
            find_sources(self._root), key=lambda s: not known.get(s.path, {}).get("files")
        ):
            try:
                outcomes.append(self._import(source))
            except PathruleError as error:
                line = (
                    f"line {error.line}: " if isinstance(error, Unreadable) and error.line else ""
                )
                outcomes.append(Outcome(source, FAILED, detail=f"{line}{error}"))
        return sorted(outcomes, key=lambda outcome: outcome.source.path)

    def _import(self, source: Source) -> Outcome:
        instruction, now = source.instruction(), digest(source.text())
        before = self._manifest.sources.get(source.path)
        written: dict[str, str] = before["files"] if before else {}
        said = (instruction.kind, instruction.paths, instruction.body or instruction.summary)
        twin = self._seen.setdefault(said, source.path)
        if twin != source.path and not written:
            return Outcome(source, UNCHANGED, detail=f"the same as {twin}")
        if before and before["digest"] == now:
            return Outcome(source, UNCHANGED, list(written))
        edited = [file for file, known in written.items() if self._digest_of(file) != known]
        if edited and self._keep is None:
            detail = f"it has changed, and so has {', '.join(edited)}"
            return Outcome(source, CONFLICT, list(written), detail)
        if not (edited and self._keep == KEEP_KNOWLEDGE):
            written = self._rewrite(source, instruction, list(written))
        if not self._dry_run:
            self._manifest.sources[source.path] = {"digest": now, "files": written}
            self._manifest.save()
        return Outcome(source, UPDATED if before else IMPORTED, list(written))

    def _rewrite(self, source: Source, instruction: Instruction, old: list[str]) -> dict[str, str]:
        texts = {}
        own = {Path(self._root, file) for file in old}
        for part in self._parts(source, instruction):
            file = self._file_for(part, own)
            fields = {"title": part.title, "summary": part.summary, "paths": part.paths}
            triggers = self._triggers_in(file) if file in own else ()
            text = editing.compose(
                {**fields, "triggers": triggers, "source": source.path}, part.body
            )
            parse_item(part.kind, file.stem, text)
            texts[file] = text
        for file, text in () if self._dry_run else texts.items():
            places.save(self._root, file, text.encode())
        for file in () if self._dry_run else own - texts.keys():
            file.unlink(missing_ok=True)
        return {str(file.relative_to(self._root)): _essence(text) for file, text in texts.items()}

    def _parts(self, source: Source, whole: Instruction) -> list[Instruction]:
        whole = replace(whole, name=editing.slug(whole.name), title=whole.title or _title(whole))
        if whole.kind == SKILL:
            folder = Path(self._root, source.path).parent
            note = f"\n\nThe files that this refers to are in `{folder.relative_to(self._root)}/`."
            return [replace(whole, body=whole.body + note * (len([*folder.iterdir()]) > 1))]
        pieces = splitting.split(whole.body, self._fits)
        return [
            replace(
                whole,
                name=f"{whole.name}-{number:02}" if pieces[1:] else whole.name,
                title=whole.title if number == 1 else _part_title(whole.title, heading, number),
                # A memory is found by its description, so every part needs it.
                summary=whole.summary if number == 1 or whole.kind == MEMORY else "",
                body=body,
            )
            for number, (heading, body) in enumerate(pieces, 1)
        ]

    def _fits(self, text: str) -> bool:
        return (
            len(text.encode()) <= HOOK_BYTES - _FRAME_BYTES and count_tokens(text) <= self._tokens
        )

    def _file_for(self, part: Instruction, own: set[Path]) -> Path:
        name, number = part.name, 1
        while (file := places.file_for(self._root, part.kind, name)) not in own and (
            (part.kind, name) in self._taken or file.exists()
        ):
            number += 1
            name = f"{part.name}-{number}"
        self._taken.add((part.kind, name))
        return file

    def _triggers_in(self, file: Path) -> tuple[str, ...]:
        try:
            return parse_item(MEMORY, file.stem, read_text(file).text).triggers
        except Unreadable:
            return ()

    def _digest_of(self, file: str) -> str:
        try:
            return _essence(read_text(Path(self._root, file)).text)
        except Unreadable:
            return ""


def changed_sources(root: str) -> list[Problem]:
    known = Manifest(root).sources
    problems = []
    for source in find_sources(root) if known else ():
        if source.path in known and digest(source.text()) != known[source.path]["digest"]:
            message = "it has changed since it was imported. Run `pathrule import`."
            problems.append(Problem(source.path, 0, message))
    return problems


def _essence(text: str) -> str:
    """Adding triggers is no edit: they are carried over to the next import."""
    return digest(editing.set_field(text, "triggers", ()))


def _title(instruction: Instruction) -> str:
    lines = instruction.body.split("\n")
    headings = (heading_of(line) for _, line in outside_fences(lines[:10]))
    return next((found[1] for found in headings if found), editing.slug(instruction.name))


def _part_title(title: str, heading: str, number: int) -> str:
    own = heading if heading not in ("", title) else "continued"
    return f"{title[:_MAX_TITLE]} ({number}): {own[:_MAX_TITLE]}"
