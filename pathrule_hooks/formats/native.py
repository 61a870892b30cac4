"""What every format shares when reading: an instruction file in our terms."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from pathrule_hooks.knowledge import front_matter, values
from pathrule_hooks.knowledge.front_matter import Document
from pathrule_hooks.knowledge.kinds import MEMORY, RULE, SKILL
from pathrule_hooks.knowledge.text import one_line, trim_blank_lines

_WRAPPED = re.compile(r"\s*(`{3,})[\w-]*\n(---\n.*?)(?:\n\1)?\s*", re.DOTALL)
_EXTGLOB = re.compile(r"[@+]\(([^()]*)\)")
# `*.[jt]s` is a choice of letters, while a whole `[id]` is a folder's name.
_LETTER_CLASS = re.compile(r"(?<=[.*])\[(\w{2,4})\]|\[(\w\w)\](?=\w)")


@dataclass(frozen=True)
class Instruction:
    kind: str
    name: str
    body: str
    paths: tuple[str, ...] = ()
    title: str = ""
    summary: str = ""


def match(pattern: str, path: str) -> str | None:
    """The folder that holds a path of this shape: "" at the root, None for any other shape."""
    found = re.fullmatch(rf"(?:(.*?)/)??(?:{pattern})", path)
    return None if found is None else found[1] or ""


def always_on(path: str, folder: str, text: str) -> Instruction:
    """A plain file that governs its own folder."""
    name = f"{folder}/{PurePosixPath(path).stem}"
    return Instruction(RULE, name, trim_blank_lines(text), (folder,) if folder else ())


def parse(text: str) -> Document:
    """Files copied from a chat are sometimes still inside their code fence."""
    wrapped = _WRAPPED.fullmatch(text)
    return front_matter.parse(wrapped[2] if wrapped else text)


def scoped(path: str, folder: str, document: Document, *, is_always: bool) -> Instruction:
    """A rule when it is always on or has globs, and a memory when it is only asked for."""
    field = None if is_always else document.get("paths", "globs", "applyto")
    globs = [_in_our_syntax(glob) for glob in values.as_paths(field)] if field else []
    paths = [_under(folder, glob) for glob in globs]
    if folder and all(path.startswith("!") for path in paths):
        paths.insert(0, folder)
    return Instruction(
        kind=RULE if is_always or globs else MEMORY,
        name=PurePosixPath(path).stem.removesuffix(".instructions"),
        body=document.body,
        paths=tuple(paths),
        title=text_of(document, "title", "name"),
        summary=text_of(document, "description"),
    )


def skill(path: str, folder: str, text: str) -> Instruction:
    document = parse(text)
    found = scoped(path, folder, document, is_always=False)
    name = PurePosixPath(path).parent.name
    return Instruction(SKILL, name, found.body, found.paths, found.title, found.summary)


def has_globs(document: Document) -> bool:
    field = document.get("paths", "globs", "applyto")
    return field is not None and bool(values.as_paths(field))


def text_of(document: Document, *keys: str) -> str:
    field = document.get(*keys)
    return one_line(values.as_text(field)) if field else ""


def word_of(document: Document, key: str) -> str:
    field = document.get(key)
    return values.as_word(field) if field else ""


def _in_our_syntax(glob: str) -> str:
    glob = _EXTGLOB.sub(lambda found: "{" + found[1].replace("|", ",") + "}", glob)
    glob = glob.replace("[0-9]", "?")
    return _LETTER_CLASS.sub(lambda found: "{" + ",".join(found[1] or found[2]) + "}", glob)


def _under(folder: str, glob: str) -> str:
    sign, bare = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    if not folder or bare.startswith(f"{folder}/"):
        return glob
    is_any_depth = "/" not in bare and "*" in bare
    return f"{sign}{folder}/{'**/' * is_any_depth}{bare.lstrip('/')}"
