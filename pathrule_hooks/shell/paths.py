"""The paths that a tool call touches."""

from __future__ import annotations

import os

from pathrule_hooks.clients.event import Event

_MAX_WORDS = 100
# Their arguments are text, however much it looks like a path.
_SPEAKERS = ("echo", "printf")


def touched_paths(event: Event) -> list[str]:
    """Absolute paths, in the order that the call gives them."""
    named = [*event.read_paths, *(change.path for change in event.changes)]
    paths = [os.path.join(event.cwd, path) for path in named]
    if event.command:
        paths += _shell_paths(event.command, event.cwd)
    return list(dict.fromkeys(map(os.path.normpath, paths)))


def _shell_paths(script: str, cwd: str) -> list[str]:
    from pathrule_hooks.shell.script import expand, parse

    # The folder that each word is seen from, the word, and whether it is surely a path.
    words: list[tuple[str, str, bool]] = []
    for command in parse(script, cwd):
        arguments = [] if command.program in _SPEAKERS else command.words[1:]
        scripts = [word for word in command.words[:1] if "/" in word]
        words += [(command.folder, word, True) for word in command.outputs + command.inputs]
        words += [(command.folder, word, False) for word in scripts + arguments]
    paths: list[str] = []
    for folder, word, is_path in words[:_MAX_WORDS]:
        name = expand(word.rpartition("=")[2] if word.startswith("-") else word)
        if not name or name.startswith("-") or len(name) > 1000 or "://" in name:
            continue
        # Claude Code reports the folder after any `cd`, and Codex the one before it.
        tries = [os.path.join(base, name) for base in dict.fromkeys((folder, cwd))]
        existing = [path for path in tries if os.path.lexists(path)]
        is_path_like = is_path or (" " not in name and ("/" in name or name.startswith("*.")))
        paths += existing[:1] or (tries if is_path_like else [])
    return paths
