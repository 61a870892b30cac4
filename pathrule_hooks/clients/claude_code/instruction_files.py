"""The instruction files that Claude Code loads by itself.

Those of the folders above its start are loaded at once, and those below when a file is opened.
"""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from pathrule_hooks import environment
from pathrule_hooks.clients.calls import ToolCall
from pathrule_hooks.clients.claude_code.config import (
    LoadingSettings,
    Mode,
    config_folder,
    loading_settings,
)
from pathrule_hooks.clients.claude_code.shell_reads import files_read_by
from pathrule_hooks.clients.claude_code.subagents import omits_instructions
from pathrule_hooks.clients.event import Event, EventName
from pathrule_hooks.clients.fields import text_at
from pathrule_hooks.clients.files import existing_files, files_below, skills_in
from pathrule_hooks.clients.loader import Loaded, LoadedFile, Loader
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.formats.imports import MAX_DEPTH, imports_of
from pathrule_hooks.knowledge.scope import Scope, segments_of
from pathrule_hooks.knowledge.text import read_text
from pathrule_hooks.shell.machine import usable_path
from pathrule_hooks.workspace.git_layout import git_root, upwards
from pathrule_hooks.workspace.roots import main_checkout, relative_to

_LOCAL_FILE = "CLAUDE.local.md"
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", _LOCAL_FILE)
_AGENTS_FILES = ("AGENTS.md", ".claude/AGENTS.md")
_SUBAGENTS_WITHOUT_FILES = ("Explore", "Plan")
# After a compaction, some of this many latest files are opened again. Which ones varies.
_MAX_REOPENED = 5
_MENTION = re.compile(r"(?<!\S)@([^\s#]*)")
_MAX_MENTIONS = 50
_NOWHERE = Scope((), ())


class ClaudeCodeLoader(Loader):
    def at_start(self, event: Event, opened: Sequence[str]) -> Loaded:
        has_none = _subagent_type(event) in _SUBAGENTS_WITHOUT_FILES or self.is_opted_out(event)
        paths = [] if has_none else self._files_at_start()
        reopened = existing_files(opened[:_MAX_REOPENED])
        if reopened:
            # Only a file that every one of them brings is sure to come back.
            first, *others = (self._files_for(file, is_read=False) for file in reopened)
            paths += [path for path in first if all(path in other for other in others)]
        return Loaded(self._with_imports(paths), _skills_of(self._folders), reopened)

    def is_opted_out(self, event: Event) -> bool:
        if self._settings.mode == Mode.MANAGED_ONLY:
            return True
        subagent = _subagent_type(event)
        return bool(subagent) and omits_instructions(subagent, upwards(self.start)[::-1])

    def on_event(self, event: Event, call: ToolCall | None) -> Loaded:
        tool, has_run = text_at(event.payload, "tool_name"), event.name == EventName.AFTER_TOOL
        if event.name == EventName.PROMPT:
            names = _MENTION.findall(event.prompt)[:_MAX_MENTIONS]
            paths = (os.path.join(event.cwd, usable_path(name.strip('"'))) for name in names)
            return self._on_opening(existing_files(paths), is_read=True)
        if call and tool == "Read":
            return self._on_opening(call.touched_paths, is_read=has_run)
        if call and has_run and tool in ("Edit", "Write"):
            return self._on_opening(call.touched_paths, is_read=False)
        if call and has_run and tool == "Bash" and call.script:
            return self._on_opening(files_read_by(event, call.script), is_read=False)
        return Loaded()

    def on_reading(self, path: str) -> Loaded:
        return self._on_opening([path], is_read=True)

    @cached_property
    def _settings(self) -> LoadingSettings:
        return loading_settings(self.start)

    @cached_property
    def _folders(self) -> list[str]:
        """The folders down to the start whose shared files are loaded, the outermost first.

        From a worktree inside its main checkout, Claude Code passes over that checkout's folders.
        """
        folders, top = upwards(self.start)[::-1], git_root(self.start)
        main = main_checkout(top) if top else None
        if top in folders and main in folders:
            return folders[: folders.index(main)] + folders[folders.index(top) :]
        return folders

    def _claude_files_at_start(self) -> list[str]:
        """Return the paths at or above the start where Claude Code looks for its own files."""
        return [
            f"{folder}/{name}"
            for folder in upwards(self.start)[::-1]
            for name in (_CLAUDE_FILES if folder in self._folders else [_LOCAL_FILE])
        ]

    def _files_at_start(self) -> list[str]:
        agents_files = _AGENTS_FILES if self._reads_agents_files() else ()
        config_folders = [config_folder(), *(f"{folder}/.claude" for folder in self._folders)]
        rules = [rule for folder in config_folders for rule in _rules_in(folder)]
        return [
            f"{config_folder()}/CLAUDE.md",
            *self._claude_files_at_start(),
            *(f"{folder}/{name}" for folder in self._folders for name in agents_files),
            *(rule for rule in rules if _scope_of(rule) is None),
        ]

    def _on_opening(self, files: Iterable[str], *, is_read: bool) -> Loaded:
        opened = [os.path.normpath(file) for file in files]
        paths = [path for file in opened for path in self._files_for(file, is_read=is_read)]
        folders = [folder for file in opened for folder in self._folders_down_to(file)]
        return Loaded(self._with_imports(paths), _skills_of(folders), opened)

    def _files_for(self, file: str, *, is_read: bool) -> list[str]:
        """Return the instruction files and rules that opening a file brings."""
        relative = relative_to(self.start, file)
        if not relative:
            return []
        paths = []
        for folder in self._folders_down_to(file):
            agents_file = f"{folder}/AGENTS.md"
            claude_files = existing_files(f"{folder}/{name}" for name in _CLAUDE_FILES)
            if not _is_worktree_top(folder):
                paths += claude_files
            # Only the Read tool brings an AGENTS.md.
            is_wanted = is_read and os.path.isfile(agents_file) and self._reads_agents_files()
            if is_wanted and (not claude_files or self._settings.mode == Mode.BOTH):
                paths.append(agents_file)
        return paths + self._rules_for(f"{self.start}/{relative}")

    def _rules_for(self, file: str) -> list[str]:
        """Return the rules that match a file, and the unscoped ones of folders below the start."""
        # The folder that each config folder's patterns are relative to.
        below = [folder for folder in self._folders_down_to(file) if not _is_worktree_top(folder)]
        bases = {f"{folder}/.claude": folder for folder in reversed(self._folders + below)}
        bases[config_folder()] = self.start
        rules = []
        for config, base in bases.items():
            is_below_start = len(base) > len(self.start)
            for rule in self.unknown_files(_rules_in(config)):
                scope = _scope_of(rule)
                if scope is None:
                    is_loaded = is_below_start
                else:
                    is_loaded = scope.covers(segments_of(relative_to(base, file) or ""))
                if is_loaded:
                    rules.append(rule)
        return rules

    def _folders_down_to(self, file: str) -> list[str]:
        """Return the folders below the start that hold a file, the outermost first."""
        names = (relative_to(self.start, file) or "").split("/")
        return ["/".join([self.start, *names[:depth]]) for depth in range(1, len(names))]

    def _reads_agents_files(self) -> bool:
        """Return whether AGENTS.md counts. By default it does if the project has no CLAUDE.md."""
        if self._settings.mode != Mode.EITHER:
            return self._settings.mode == Mode.BOTH
        paths = set(self._claude_files_at_start()) - {f"{config_folder()}/CLAUDE.md"}
        return not any(map(os.path.exists, paths))

    def _with_imports(self, paths: list[str]) -> list[LoadedFile]:
        """Return the new files among these and their `@` imports, without the excluded ones."""
        paths = self.unknown_files(paths)
        if not paths or environment.getenv("CLAUDE_CODE_DISABLE_CLAUDE_MDS") not in ("", "0"):
            return []
        excluded = _scope_from(self._settings.excludes)
        found: list[str] = []
        for _ in range(MAX_DEPTH):
            new = []
            for path in paths:
                real = os.path.realpath(path)
                is_excluded = any(excluded.covers(segments_of(p[1:])) for p in (path, real))
                if real not in found and not is_excluded:
                    found.append(real)
                    new.append(real)
            imported = (path for file in new for path in imports_of(file))
            # An import from outside the starting folder is loaded only if the user allows it.
            paths = existing_files(path for path in imported if relative_to(self.start, path))
        return [LoadedFile(path) for path in found if path not in self.known]


def _is_worktree_top(folder: str) -> bool:
    """Return whether a folder is one of Claude Code's own worktrees.

    A session that started above it gets none of the CLAUDE.md files and rules at its top.
    """
    return os.path.dirname(folder).endswith("/.claude/worktrees")


def _subagent_type(event: Event) -> str:
    """Return the kind of subagent that an event is from, or "" in the main context."""
    return text_at(event.payload, "agent_type") if event.agent else ""


def _skills_of(folders: list[str]) -> list[str]:
    return skills_in(f"{folder}/.claude/skills" for folder in folders)


def _rules_in(config: str) -> list[str]:
    return files_below(f"{config}/rules", ".md")


def _scope_of(rule: str) -> Scope | None:
    """Return the paths for which a rule file is loaded, or None if it always is."""
    try:
        return _parse_scope(read_text(rule).text)
    except PathruleError:
        return _NOWHERE


@lru_cache(maxsize=512)  # every tool event looks at every rule
def _parse_scope(text: str) -> Scope | None:
    # The YAML parser is slow to import, and most repos have no such rules.
    from pathrule_hooks.formats.claude_code import loading_patterns

    patterns = loading_patterns(text)
    return None if patterns is None else _scope_from(patterns)


def _scope_from(patterns: list[str]) -> Scope:
    """Return what the patterns cover. To Claude Code, exclusions alone cover nothing."""
    has_inclusion = any(not pattern.startswith("!") for pattern in patterns)
    return Scope.of(patterns) if has_inclusion else _NOWHERE
