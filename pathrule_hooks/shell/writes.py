"""The files that a shell command plainly writes or deletes. A program can always hide more."""

from __future__ import annotations

import posixpath

from pathrule_hooks.shell.changes import Change
from pathrule_hooks.shell.machine import Machine
from pathrule_hooks.shell.script import Command, Script

_DELETERS = ("rm", "rmdir", "unlink", "shred", "trash")
_COPIERS = ("cp", "mv", "ln", "install", "rsync")
_WRITERS = ("tee", "touch", "truncate")
_IN_PLACE_EDITORS = ("sed", "perl", "ruby")


def changes_in(script: Script) -> list[Change]:
    changes: list[Change] = []
    machine = script.machine
    for command in script.commands:
        old = "" if command.appends or "-a" in command.words else None
        outputs = command.outputs + (_names(command.words) if command.program in _WRITERS else [])
        changes += [
            Change(_path(machine, command, word), old, _text_of(command)) for word in outputs
        ]
        changes += _operations(machine, command)
    # A path with a variable in it could be anywhere.
    return [c for c in changes if not c.path.startswith("/dev/") and "/$" not in c.path]


def _operations(machine: Machine, command: Command) -> list[Change]:
    words = command.words
    if command.program == "git" and "--cached" not in words:
        words = words[3:] if words[1:3] == ["-C", "."] else words[1:]
        words = words if words[:1] in (["rm"], ["mv"]) else []
    program, names = words[0].rpartition("/")[2] if words else "", _names(words)
    if program in _DELETERS:
        return [Change(_path(machine, command, name), None, None) for name in names]
    if program == "find" and "-delete" in words and "-name" not in words:
        return [Change(_path(machine, command, name), None, None) for name in names[:1]]
    if program in _COPIERS and len(names) > 1:
        target = names.pop(0 if "-t" in words[:2] else -1)
        return _copies(
            machine, command, names, _path(machine, command, target), is_move=program == "mv"
        )
    if program in _IN_PLACE_EDITORS and any(map(_asks_in_place, words)):
        files = [
            name
            for name in names[1:]
            if "*" in name or machine.exists(_path(machine, command, name))
        ]
        return [Change(_path(machine, command, name), *_substitution(names[0])) for name in files]
    return []


def _copies(
    machine: Machine, command: Command, sources: list[str], target: str, is_move: bool
) -> list[Change]:
    changes = []
    for source in (_path(machine, command, word) for word in sources):
        inside = f"{target}/{posixpath.basename(source)}"
        changes.append(
            Change(inside if machine.is_folder(target) else target, "", "", origin=source)
        )
        changes += [Change(source, None, None)] if is_move else []
    return changes


def _substitution(expression: str) -> tuple[str, str]:
    """What `s/old/new/` takes out and puts in."""
    parts = expression.split(expression[1]) if expression[:1] == "s" and expression[1:] else []
    return (parts[1].replace("\\", ""), parts[2].replace("\\", "")) if parts[3:] else ("", "")


def _asks_in_place(word: str) -> bool:
    is_cluster = word[:1] == "-" and word[1:].lstrip("pnElrsz0").startswith("i")
    return is_cluster or word.startswith("--in-place")


def _text_of(command: Command) -> str:
    if command.program in ("cat", "tee"):
        return command.heredoc or (_text_of(command.feeder) if command.feeder else "")
    return " ".join(command.words[1:]) if command.program in ("echo", "printf") else ""


def _names(words: list[str]) -> list[str]:
    return [word for word in words[1:] if not word.startswith("-")]


def _path(machine: Machine, command: Command, word: str) -> str:
    return posixpath.normpath(posixpath.join(command.folder, machine.expand(word)))
