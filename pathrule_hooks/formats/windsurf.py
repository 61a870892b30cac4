"""Windsurf: `.devin/rules`, the older `.windsurf/rules`, and `.windsurfrules`."""

import os

from pathrule_hooks.formats import native
from pathrule_hooks.formats.format import Format
from pathrule_hooks.formats.native import Instruction
from pathrule_hooks.formats.output import Compilation, quoted_list, with_header

_OWN_FILES = (".devin/rules/pathrule-*.md", ".windsurf/rules/pathrule-*.md")
_FILES = (
    ".windsurfrules",
    ".windsurf/rules/**/*.md",
    ".devin/rules/**/*.md",
    ".windsurf/skills/*/SKILL.md",
    ".devin/skills/*/SKILL.md",
)

_MAX_CHARACTERS = 12_000


def read(path: str, folder: str, text: str) -> Instruction:
    if path.endswith(".windsurfrules"):
        return native.always_on(path, folder, text)
    document = native.parse(text)
    trigger = native.mode_of(document, "trigger", ("always_on", "glob", "model_decision", "manual"))
    if trigger in ("manual", "model_decision"):
        return native.on_request(path, folder, document, is_manual=trigger == "manual")
    if trigger == "glob":
        return native.by_globs(path, folder, document)
    is_always = trigger == "always_on" or not document.fields
    return native.scoped(path, folder, document, is_always=is_always)


def compile_files(compilation: Compilation) -> dict[str, str]:
    # Every version reads `.windsurf`, and only newer ones read `.devin`.
    folder = ".devin" if os.path.isdir(f"{compilation.root}/.devin/rules") else ".windsurf"
    files = {}
    for group in compilation.groups():
        fields = [
            f"trigger: {'glob' if group.globs else 'always_on'}",
            *quoted_list("globs", group.globs),
        ]
        room = _MAX_CHARACTERS - _length(with_header(fields, ""))
        text = compilation.text(group.items, whole=True, room=room, size=_length)
        files[f"{folder}/rules/pathrule-{group.name}.md"] = with_header(fields, text)
    return files


def _length(text: str) -> int:
    """Characters as JavaScript counts them."""
    return len(text.encode("utf-16-le")) // 2


FORMAT = Format("windsurf", "Windsurf", _FILES, read, compile_files, _OWN_FILES)
