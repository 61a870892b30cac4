"""The instruction files that Copilot CLI loads by itself.

Those from the git root down to its start are loaded at once, and others when a file is viewed.
"""

import os
import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from pathrule_hooks.clients.calls import ToolCall
from pathrule_hooks.clients.copilot.config import config_folder
from pathrule_hooks.clients.copilot.tools import tool_name
from pathrule_hooks.clients.event import Event, EventName
from pathrule_hooks.clients.fields import text_at
from pathrule_hooks.clients.files import existing_files, files_below, skills_in
from pathrule_hooks.clients.loader import Loaded, LoadedFile, Loader, as_loaded
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.formats.imports import imports_of
from pathrule_hooks.knowledge.scope import Scope, segments_of
from pathrule_hooks.knowledge.text import read_text
from pathrule_hooks.workspace.git_layout import git_root, upwards
from pathrule_hooks.workspace.roots import relative_to

_NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
_NAMES_WITH_IMPORTS = ("AGENTS.md", "CLAUDE.md", "copilot-instructions.md")
_MAX_IMPORT_DEPTH = 8
_SKILL_FOLDERS = (".github/skills", ".agents/skills", ".claude/skills")


class CopilotLoader(Loader):
    def at_start(self, event: Event, opened: Sequence[str]) -> Loaded:
        if event.agent and text_at(event.payload, "agentType") != "general-purpose":
            return Loaded()
        folders = self._folders_down_to(self.start)
        paths = [
            f"{config_folder()}/copilot-instructions.md",
            *(f"{folder}/{name}" for folder in folders for name in _NAMES),
            *(rule for rule in _rules_in({self._root, self.start}) if _globs_of(rule) is None),
        ]
        skills = skills_in(f"{folder}/{name}" for folder in folders for name in _SKILL_FOLDERS)
        return Loaded(self._with_imports(paths), skills)

    def on_event(self, event: Event, call: ToolCall | None) -> Loaded:
        if event.name != EventName.AFTER_TOOL or tool_name(event) != "view" or not call:
            return Loaded()
        viewed = existing_files(call.touched_paths)
        return Loaded([file for path in viewed for file in self.on_reading(path).files])

    def on_reading(self, path: str) -> Loaded:
        relative = relative_to(self._root, path)
        if not relative:
            return Loaded()
        at_start = self._folders_down_to(self.start)
        folders = self._folders_down_to(os.path.dirname(f"{self._root}/{relative}"))
        paths = [f"{at}/{name}" for at in folders if at not in at_start for name in _NAMES]
        for rule in self.unknown_files(_rules_in({self._root})):
            if any(_matches(glob, relative) for glob in _globs_of(rule) or ()):
                paths.append(rule)
        return Loaded(self._with_imports(paths))

    @cached_property
    def _root(self) -> str:
        return git_root(self.start) or self.start

    def _folders_down_to(self, folder: str) -> list[str]:
        return [above for above in upwards(folder)[::-1] if len(above) >= len(self._root)]

    def _with_imports(self, paths: list[str]) -> list[LoadedFile]:
        """Return the new files among these and their `@` imports, with the imports of those."""
        files = self.unknown_files(paths)
        importers = [file for file in files if os.path.basename(file) in _NAMES_WITH_IMPORTS]
        for _ in range(_MAX_IMPORT_DEPTH):
            imported = dict.fromkeys(path for file in importers for path in imports_of(file))
            importers = existing_files(path for path in imported if relative_to(self._root, path))
            files += importers
        return [file for file in as_loaded(files) if file.path not in self.known]


def _rules_in(folders: set[str]) -> list[str]:
    """Return the user's rule files, and those of these folders."""
    rules = files_below(f"{config_folder()}/instructions", ".instructions.md")
    for folder in sorted(folders):
        rules += files_below(f"{folder}/.github/instructions", ".instructions.md")
        rules += files_below(f"{folder}/.claude/rules", ".md")
    return rules


def _globs_of(rule: str) -> Sequence[str] | None:
    """Return the globs for which a rule file is loaded, or None if it always is."""
    try:
        return _parse_globs(
            read_text(rule).text, "paths" if "/.claude/rules/" in rule else "applyto"
        )
    except PathruleError:
        return []


@lru_cache(maxsize=512)  # every view looks at every rule
def _parse_globs(text: str, key: str) -> Sequence[str] | None:
    # The YAML parser is slow to import, and most repos have no such rules.
    from pathrule_hooks.formats.copilot import loading_globs

    return loading_globs(text, key)


def _matches(glob: str, path: str) -> bool:
    """Match as Copilot CLI does: letter case counts, and a folder's name covers no file in it."""
    closeness = Scope.of([glob]).closeness(segments_of(path))
    if closeness is None:
        return False
    _, levels_above = closeness
    if levels_above and not glob.endswith(("/**", "/**/*")):
        return False
    return all(literal in path for literal in re.split("[*?/]", glob))
