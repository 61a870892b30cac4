"""Kiro: `.kiro/steering`."""

from pathrule_hooks.formats import native
from pathrule_hooks.formats.format import Format
from pathrule_hooks.formats.native import Instruction

_FILES = (".kiro/steering/**/*.md", ".kiro/skills/*/SKILL.md")


def read(path: str, folder: str, text: str) -> Instruction:
    document = native.parse(text)
    mode = native.mode_of(document, "inclusion", ("always", "filematch", "auto", "manual"))
    if mode in ("auto", "manual"):
        return native.on_request(path, folder, document, is_manual=mode == "manual")
    if mode == "filematch" or (not mode and native.globs_of(document)):
        return native.by_globs(path, folder, document)
    return native.scoped(path, folder, document, is_always=True)


FORMAT = Format("kiro", "Kiro", _FILES, read)
