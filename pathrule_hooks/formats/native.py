"""What every format shares when reading: an instruction file in our terms."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from pathrule_hooks.formats import globs
from pathrule_hooks.knowledge.front_matter import syntax, values
from pathrule_hooks.knowledge.front_matter.syntax import PATH_KEYS, Document, Field
from pathrule_hooks.knowledge.kinds import MEMORY, RULE, SKILL
from pathrule_hooks.knowledge.text import one_line, trim_blank_lines

_WRAPPED = re.compile(r"\s*(`{3,})[\w-]*\n(---\n.*?)(?:\n\1)?\s*", re.DOTALL)
_HEADER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_KEYS = (*PATH_KEYS, "title", "name", "description", "alwaysapply", "trigger")
_KEY_LINE = re.compile(rf"(?im)^\s*(?:{'|'.join(_KEYS)})\s*:")


@dataclass(frozen=True)
class Instruction:
    kind: str
    name: str
    body: str
    paths: tuple[str, ...] = ()
    title: str = ""
    summary: str = ""
    # Lines of front matter that mean nothing to us, to be kept as comments.
    other_fields: tuple[str, ...] = ()


def match(pattern: str, path: str) -> str | None:
    """The folder that holds a path of this shape: "" at the root, None for any other shape."""
    found = re.fullmatch(rf"(?:(.*?)/)??(?:{pattern})", path)
    return None if found is None else found[1] or ""


def always_on(path: str, folder: str, text: str) -> Instruction:
    """A plain file that governs its own folder."""
    paths = (globs.folder_pattern(folder),) if folder else ()
    return Instruction(RULE, f"{folder}/{PurePosixPath(path).stem}", trim_blank_lines(text), paths)


def parse(text: str) -> Document:
    """More forgiving than our own files need: these are pasted from chats and saved by editors."""
    wrapped = _WRAPPED.fullmatch(text)
    text = wrapped[2] if wrapped else text
    lines: list[str] = []
    # An editor can put its own header above the one that was pasted.
    while (header := _HEADER.match(text)) and _KEY_LINE.search(header[1]):
        lines += header[1].split("\n")
        text = text[header.end() :]
    if not lines:
        is_unclosed = text.lstrip().startswith("---") and not header and _KEY_LINE.search(text)
        return syntax.parse(text) if is_unclosed else Document([], trim_blank_lines(text))
    # A line that is not a key continues the one above.
    lines = [line if re.match(r"[\w-]+\s*:|[\s#\]-]|$", line) else f"  {line}" for line in lines]
    return Document(syntax.split_fields(list(enumerate(lines, 2))), trim_blank_lines(text))


def scoped(path: str, folder: str, document: Document, *, is_always: bool) -> Instruction:
    """A rule when it is always on or has globs, and a memory when it is only asked for."""
    written = [] if is_always else globs_of(document)
    paths = [pattern for glob in written for pattern in globs.imported(glob, folder)]
    if folder and all(path.startswith("!") for path in paths):
        paths.insert(0, globs.folder_pattern(folder))
    file = PurePosixPath(path)
    others = (field for field in document.fields if field.key not in _KEYS)
    return Instruction(
        kind=RULE if is_always or written else MEMORY,
        name=file.parent.name if file.stem in ("SKILL", "RULE") else file.stem.split(".instr")[0],
        body=document.body,
        paths=tuple(dict.fromkeys(paths)),
        title=text_of(document, "title") or text_of(document, "name"),
        summary=text_of(document, "description"),
        other_fields=tuple(line for field in others for line in _lines_of(field)),
    )


def skill(path: str, folder: str, text: str) -> Instruction:
    document = parse(text)
    found = replace(scoped(path, folder, document, is_always=False), kind=SKILL)
    if text_of(document, "disablemodelinvocation").lower() == "true":
        return replace(found, summary=f"Only when the user asks for it. {found.summary}".strip())
    return found


def globs_of(document: Document) -> list[str]:
    return [
        g for field in document.fields if field.key in PATH_KEYS for g in values.as_paths(field)
    ]


def text_of(document: Document, key: str) -> str:
    """The last value given, where there are several."""
    texts = [one_line(values.as_text(field)) for field in document.fields if field.key == key]
    return next(filter(None, reversed(texts)), "")


def word_of(document: Document, key: str) -> str:
    words = [values.as_word(field) for field in document.fields if field.key == key]
    return words[-1] if words else ""


def _lines_of(field: Field) -> list[str]:
    return [f"{field.key}: {field.inline}".strip(), *(text for _, text in field.nested if text)]
