"""Settings from the workspace's `config.toml` and the user's."""

import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from pathrule_hooks import folders
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.kinds import CONFIG, MEMORY, SKILL
from pathrule_hooks.knowledge import config_values
from pathrule_hooks.knowledge.config_values import BadValue, SectionEntry, boolean, number
from pathrule_hooks.knowledge.problems import Problem, Unreadable, shown_path
from pathrule_hooks.knowledge.text import read_text

MIN_TOKENS = 200
MAX_TOKENS = 10_000_000
RULE_TOKENS = 6000
_MAX_IDLE_SECONDS = 7 * 24 * 3600

_SHARED_KEYS = (
    *("enabled", "approval.require", "capture.enabled", "display.receipts"),
    *("budget.prompt_tokens", "budget.tool_tokens", "budget.rule_tokens"),
    *("semantic.enabled", "semantic.model"),
)
_WORKSPACE_KEYS = (
    *("sources.instructions", "sources.docs"),
    *("sources.notes", "sources.exclude", "sources.include"),
)
_USER_KEYS = ("guard.protect_knowledge", "engine.enabled", "engine.idle_seconds")
_KEYS = (*_SHARED_KEYS, *_WORKSPACE_KEYS, *_USER_KEYS)
_LIST_KEYS = ("approval.require", "sources.notes", "sources.exclude", "sources.include")
# A mistake in one of these can only make less be read.
_WIDENING_KEYS = ("sources.instructions", "sources.docs", "sources.notes", "sources.include")
_SOURCES_OFF = "Until then, no instruction files, docs or notes are read."


@dataclass(frozen=True)
class InPlace:
    """`[sources]`: which of other tools' files are read where they are."""

    instructions: bool = False
    notes: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    is_set: bool = False
    # Paths that are read even though git ignores them.
    include: tuple[str, ...] = ()
    # None where the config does not say, and then `init --sources` may turn it on.
    docs: bool | None = None
    noted_sections: tuple[SectionEntry, ...] = ()
    excluded_sections: tuple[SectionEntry, ...] = ()


@dataclass(frozen=True)
class Semantic:
    """`[semantic]`: ranking by meaning."""

    enabled: bool = True
    # A folder with a copy of the model, or "" for the one that `pathrule install` downloads.
    model: str = ""


@dataclass
class Config:
    enabled: bool = True
    prompt_tokens: int = 2000
    tool_tokens: int = 1200
    rule_tokens: int | None = None
    has_own_budget: bool = False
    sources: InPlace = InPlace()
    semantic: Semantic = Semantic()
    # Kinds that need approval only because a config asks for it.
    require_approval: set[str] = field(default_factory=set)
    protect_knowledge: bool = True
    capture: bool = True
    receipts: bool = True
    engine_enabled: bool = True
    engine_idle_seconds: int = 900
    problems: list[Problem] = field(default_factory=list)

    @property
    def rule_budget(self) -> int | None:
        """The tokens for rules, or None where the other budgets are set and cover rules too."""
        return self.rule_tokens or (None if self.has_own_budget else RULE_TOKENS)


class ConfigFiles(Protocol):
    """A workspace's root, and the config files that apply to it, in order."""

    @property
    def root(self) -> str | None: ...

    @property
    def configs(self) -> Sequence[str]: ...


def load_config(files: ConfigFiles) -> Config:
    """Read the workspace's file and then the user's, whose budget and display win."""
    return _load(files.configs, files.root)


def load_user_config() -> Config:
    return _load(user_config_files(), None)


def user_config_files() -> list[str]:
    """Return the path of the user's config, if there is one. Its name may be in any case."""
    folder = folders.current().config
    with suppress(OSError):
        return [f"{folder}/{name}" for name in sorted(os.listdir(folder)) if name.lower() == CONFIG]
    return []


def _load(paths: Sequence[str], root: str | None) -> Config:
    config = Config()
    for path in paths:
        for fault in _apply_file(config, path):
            config.problems.append(Problem(shown_path(root, path), fault.line, str(fault), True))
            # What was misread may have asked for approval, so ask for it until the file is fixed.
            config.require_approval |= {MEMORY, SKILL}
    return config


def _apply_file(config: Config, path: str) -> list[Unreadable]:
    """Apply one file's settings to `config`, and return the faults in it."""
    is_users = os.path.dirname(path) == os.path.normpath(folders.current().config)
    try:
        text = read_text(path).text
        table = tomllib.loads(text)
    except Unreadable as error:
        return [error]
    except (ValueError, RecursionError) as error:
        return [_syntax_fault(error, is_users)]
    faults = []
    may_lack_exclusion = False
    base = os.path.dirname(path if is_users else os.path.dirname(path))
    for written, value in _flatten(table):
        key = written.lower().replace("-", "_")
        for bad in _try_setting(config, key, value, base, is_users):
            message = bad.message
            # It may have been an exclusion, without which too much would be read.
            if not is_users and key.startswith("sources.") and key not in _WIDENING_KEYS:
                may_lack_exclusion = True
                message += f" {_SOURCES_OFF}"
            faults.append(Unreadable(_line_of([*written.split("."), bad.entry], text), message))
    if may_lack_exclusion:
        # `import` goes by the exclusions even when nothing is read in place.
        config.sources = InPlace(is_set=True, exclude=config.sources.exclude)
    return faults


def _try_setting(
    config: Config, key: str, value: object, base: str, is_users: bool
) -> list[BadValue]:
    """Apply as much of a setting as can be read, and return what cannot."""
    try:
        _check_key(key, is_users)
        if key in _LIST_KEYS:
            return _apply_list(config, key, value)
        _apply(config, key, value, base)
    except (PathruleError, ValueError) as error:
        return [BadValue(str(error))]
    return []


def _syntax_fault(error: Exception, is_users: bool) -> Unreadable:
    line = re.search(r"line (\d+)", str(error))
    effect = "defaults are used" if is_users else "defaults are used and `[sources]` is off"
    # Python's advice about huge numbers comes after a semicolon, and is for programmers.
    cause = f"it is not valid TOML, so {effect}: {str(error).partition(';')[0]}"
    fix = "Fix that line."
    if str(error).startswith(("Cannot overwrite a value", "Cannot declare")):
        fix = "That name is in the file already. Merge the two."
    return Unreadable(int(line[1]) if line else 0, cause, fix)


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each value of a table under its dotted key."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _line_of(parts: list[str], text: str) -> int:
    """Return the likely line of a key or its entry, since tomllib keeps no positions."""
    position = 0
    for part in parts:
        position = max(text.find(part, position), position)
    return text.count("\n", 0, position) + 1


def _check_key(key: str, is_users: bool) -> None:
    """Raise unless `key` is a setting that this file may hold."""
    if key in _WORKSPACE_KEYS and is_users:
        raise PathruleError(f"`{key}` is ignored here", "Set it in the workspace's config.toml.")
    if key in _USER_KEYS and not is_users:
        raise PathruleError(f"`{key}` is ignored in a repo", "Set it in your own config.toml.")
    if key not in _KEYS:
        import difflib  # large, and needed only for a mistake

        near = difflib.get_close_matches(key, _KEYS, n=1, cutoff=0.5)
        fix = f"Did you mean `{near[0]}`?" if near else f"The settings are {', '.join(_KEYS)}."
        raise PathruleError(f"`{key}` is not a setting", fix)


def _apply(config: Config, key: str, value: object, base: str) -> None:  # noqa: C901 (a flat table)
    """Set one key. A relative folder is from `base`."""
    match key:
        case "enabled":
            config.enabled = boolean(key, value) and config.enabled
        case "capture.enabled":
            config.capture = boolean(key, value) and config.capture
        case "display.receipts":
            config.receipts = boolean(key, value)
        case "budget.prompt_tokens":
            config.prompt_tokens = number(key, value, MIN_TOKENS, MAX_TOKENS)
            config.has_own_budget = True
        case "budget.tool_tokens":
            config.tool_tokens = number(key, value, MIN_TOKENS, MAX_TOKENS)
            config.has_own_budget = True
        case "budget.rule_tokens":
            config.rule_tokens = number(key, value, MIN_TOKENS, MAX_TOKENS)
        case "sources.instructions":
            config.sources = replace(config.sources, instructions=boolean(key, value), is_set=True)
        case "sources.docs":
            config.sources = replace(config.sources, docs=boolean(key, value), is_set=True)
        case "semantic.enabled":
            is_on = boolean(key, value) and config.semantic.enabled
            config.semantic = replace(config.semantic, enabled=is_on)
        case "semantic.model":
            config.semantic = replace(config.semantic, model=config_values.folder(key, value, base))
        case "guard.protect_knowledge":
            config.protect_knowledge = boolean(key, value)
        case "engine.enabled":
            config.engine_enabled = boolean(key, value)
        case "engine.idle_seconds":
            config.engine_idle_seconds = number(key, value, 1, _MAX_IDLE_SECONDS)


def _apply_list(config: Config, key: str, value: object) -> list[BadValue]:
    """Set a key to the good entries of its list, and return the bad ones."""
    if key == "approval.require":
        kinds = config_values.kinds(key, value)
        config.require_approval |= set(kinds.good)
        return kinds.bad
    if key == "sources.include":
        included = config_values.paths(key, value)
        config.sources = replace(config.sources, include=included.good, is_set=True)
        return included.bad
    entries = config_values.paths_and_sections(key, value)
    paths = tuple(entry for entry in entries.good if isinstance(entry, str))
    parts = tuple(entry for entry in entries.good if isinstance(entry, SectionEntry))
    if key == "sources.notes":
        config.sources = replace(config.sources, notes=paths, noted_sections=parts, is_set=True)
    else:
        config.sources = replace(
            config.sources, exclude=paths, excluded_sections=parts, is_set=True
        )
    return entries.bad
