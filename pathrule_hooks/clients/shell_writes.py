"""The files that a shell command plainly writes or deletes. A program can always hide more."""

from __future__ import annotations

import os

from pathrule_hooks.clients.event import Change
from pathrule_hooks.clients.shell import Command, expand

_DELETERS = ("rm", "rmdir", "unlink", "shred", "trash")
_COPIERS = ("cp", "mv", "ln", "install", "rsync")
_WRITERS = ("tee", "touch", "truncate")
_IN_PLACE_EDITORS = ("sed", "perl", "ruby")


def changes_in(commands: list[Command]) -> list[Change]:
    changes: list[Change] = []
    for command in commands:
        text = _text_written_by(command)
        old = "" if command.appends or "-a" in command.words else None
        written, deleted = _operands(command)
        changes += [Change(_path(command, word), old, text) for word in command.outputs + written]
        changes += [Change(_path(command, word), None, None) for word in deleted]
    return [change for change in changes if not change.path.startswith("/dev/")]


def _operands(command: Command) -> tuple[list[str], list[str]]:
    """The words that name files to write, and files to delete."""
    program, words = command.program, command.words[1:]
    if program == "git" and words[:1] in (["rm"], ["mv"]) and "--cached" not in words:
        program, words = words[0], words[1:]
    names = [word for word in words if not word.startswith("-")]
    if program in _DELETERS:
        return [], names
    if program in _WRITERS:
        return names, []
    if program in _COPIERS and len(names) > 1:
        *sources, target = names
        if os.path.isdir(_path(command, target)):
            targets = [f"{target}/{os.path.basename(source.rstrip('/'))}" for source in sources]
        else:
            targets = [target]
        return targets, sources if program == "mv" else []
    if program in _IN_PLACE_EDITORS and any(map(_asks_in_place, words)):
        return [n for n in names if "*" in n or os.path.lexists(_path(command, n))], []
    if program == "find" and "-delete" in words:
        return [], names[:1]
    return [], []


def _asks_in_place(word: str) -> bool:
    is_short_option = word[:1] == "-" and word[:2] != "--"
    return word.startswith("--in-place") or (is_short_option and "i" in word[:4])


def _text_written_by(command: Command) -> str:
    if command.program in ("cat", "tee"):
        return command.heredoc or ""
    return " ".join(command.words[1:]) if command.program in ("echo", "printf") else ""


def _path(command: Command, word: str) -> str:
    return os.path.normpath(os.path.join(command.folder, expand(word)))
