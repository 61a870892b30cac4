"""The paths that a script names."""

from __future__ import annotations

import posixpath

from pathrule_hooks.shell.script import Script

_MAX_WORDS = 100
# Their arguments are text, however much it looks like a path.
_SPEAKERS = ("echo", "printf")


def paths_in(script: Script) -> list[str]:
    # The folder that each word is seen from, the word, and whether it is surely a path.
    words: list[tuple[str, str, bool]] = []
    for command in script.commands:
        arguments = [] if command.program in _SPEAKERS else command.words[1:]
        scripts = [word for word in command.words[:1] if "/" in word]
        words += [(command.folder, word, True) for word in command.outputs + command.inputs]
        words += [(command.folder, word, False) for word in scripts + arguments]
    paths: list[str] = []
    for folder, word, is_path in words[:_MAX_WORDS]:
        name = script.machine.expand(word.rpartition("=")[2] if word.startswith("-") else word)
        if not name or name.startswith("-") or len(name) > 1000 or "://" in name:
            continue
        # A client may report the folder after any `cd`, or the one before it.
        tries = [posixpath.join(base, name) for base in dict.fromkeys((folder, script.cwd))]
        existing = [path for path in tries if script.machine.exists(path)]
        is_path_like = is_path or (" " not in name and ("/" in name or name.startswith("*.")))
        paths += existing[:1] or (tries if is_path_like else [])
    return paths
