"""The table of formats."""

from pathrule_hooks.formats import claude_code, codex, copilot, cursor, windsurf

FORMATS = {
    module.FORMAT.name: module.FORMAT for module in (codex, claude_code, cursor, copilot, windsurf)
}
HOOKED_TITLES = " and ".join(sorted(found.title for found in FORMATS.values() if found.has_hooks))


def hooked_readers(path: str, name: str, all_paths: list[str]) -> str:
    """The tools with hooks that load this file of the format `name` by themselves."""
    readers = [FORMATS[name].title] if FORMATS[name].has_hooks else []
    if path.endswith("AGENTS.md") and not any(p.endswith("CLAUDE.md") for p in all_paths):
        readers.append(claude_code.FORMAT.title)
    return " and ".join(readers)
