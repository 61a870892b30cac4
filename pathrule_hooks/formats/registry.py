"""The table of formats."""

from pathrule_hooks.formats import (
    claude_code,
    cline,
    codex,
    copilot,
    cursor,
    gemini,
    kiro,
    windsurf,
)

_MODULES = (codex, claude_code, cursor, copilot, windsurf, kiro, cline, gemini)
FORMATS = {module.FORMAT.name: module.FORMAT for module in _MODULES}
COMPILED_FORMATS = {name: found for name, found in FORMATS.items() if found.compile_files}
HOOKED_TITLES = " and ".join(sorted(found.title for found in FORMATS.values() if found.has_hooks))
