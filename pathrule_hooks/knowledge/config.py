"""Settings from the workspace's `config.toml` and the user's."""

import difflib
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pathrule_hooks import folders
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.knowledge.kinds import MEMORY, SKILL, kind_named
from pathrule_hooks.knowledge.problems import Problem, Unreadable, shown_path
from pathrule_hooks.knowledge.sources.source import Listing
from pathrule_hooks.knowledge.text import read_text

MIN_TOKENS = 200
_KEYS = (
    "enabled",
    "budget.prompt_tokens",
    "budget.tool_tokens",
    "approval.require",
    "guard.protect_knowledge",
)


@dataclass
class Config:
    enabled: bool = True
    prompt_tokens: int = 2000
    tool_tokens: int = 1200
    # Kinds that need approval only because a config asks for it.
    require_approval: set[str] = field(default_factory=set)
    protect_knowledge: bool = True
    problems: list[Problem] = field(default_factory=list)


def load_config(scan: Listing) -> Config:
    """Read the workspace's file, then the user's, whose budget wins."""
    config = Config()
    for path in scan.configs:
        is_personal = Path(path).parent == Path(folders.current().config)
        faults = list(_apply_file(config, path, is_personal))
        shown = shown_path(scan.root, path)
        config.problems += [Problem(shown, fault.line, str(fault), True) for fault in faults]
        if faults:
            # What was misread may have asked for approval, so ask for it until the file is fixed.
            config.require_approval |= {MEMORY, SKILL}
    return config


def _apply_file(config: Config, path: str, is_personal: bool) -> Iterator[Unreadable]:
    try:
        text = read_text(path).text
        table = tomllib.loads(text)
    except Unreadable as error:
        yield error
        return
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        cause = f"it is not valid TOML, so defaults are used: {error}"
        yield Unreadable(int(line[1]) if line else 0, cause, "Fix that line.")
        return
    for key, value in _flatten(table):
        try:
            _apply(config, key.lower().replace("-", "_"), value, is_personal)
        except PathruleError as error:
            before = text.partition(key.rpartition(".")[2])[0]
            yield Unreadable(before.count("\n") + 1, str(error))


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _apply(config: Config, key: str, value: object, is_personal: bool) -> None:
    if key == "enabled":
        config.enabled &= _boolean(key, value)
    elif key == "budget.prompt_tokens":
        config.prompt_tokens = _tokens(key, value)
    elif key == "budget.tool_tokens":
        config.tool_tokens = _tokens(key, value)
    elif key == "approval.require":
        config.require_approval |= _kinds(value)
    elif key == "guard.protect_knowledge" and is_personal:
        config.protect_knowledge = _boolean(key, value)
    elif key == "guard.protect_knowledge":
        raise PathruleError(f"`{key}` is ignored in a repo", "Set it in your own config.toml.")
    else:
        near = difflib.get_close_matches(key, _KEYS, n=1, cutoff=0.5)
        fix = f"Did you mean `{near[0]}`?" if near else f"The settings are {', '.join(_KEYS)}."
        raise PathruleError(f"`{key}` is not a setting", fix)


def _boolean(key: str, value: object) -> bool:
    word = str(value).lower()
    if word not in ("true", "false"):
        raise PathruleError(f"`{key}` is {value!r}", "Use true or false.")
    return word == "true"


def _tokens(key: str, value: object) -> int:
    if not isinstance(value, int) or value < MIN_TOKENS:
        raise PathruleError(f"`{key}` is {value!r}", f"Use a whole number from {MIN_TOKENS} up.")
    return value


def _kinds(value: object) -> set[str]:
    words = value if isinstance(value, list) else str(value).split(",")
    kinds = {kind_named(str(word)) for word in words}
    if None in kinds:
        raise PathruleError(f"`approval.require` is {value!r}", 'List kinds: ["memory", "skill"].')
    return {kind for kind in kinds if kind}
