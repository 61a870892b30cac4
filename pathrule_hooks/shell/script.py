"""What a shell script runs, and in which folder."""

from __future__ import annotations

import os

from pathrule_hooks.clients.event import usable_path
from pathrule_hooks.shell.syntax import Command, Parser

_MAX_DEPTH = 3
_SHELLS = ("sh", "bash", "zsh", "dash")
_QUOTERS = ("grep", "egrep", "rg", "ag", "echo", "printf", "cat")
_QUOTING_VERBS = (*(("git", verb) for verb in ("commit", "tag", "grep", "log")), ("gh", "pr"))
_WRAPPERS = (
    *("sudo", "env", "command", "exec", "time", "nohup", "nice", "xargs", "timeout"),
    *("if", "then", "else", "do", "while", "!", "{"),
)


def parse(script: str, cwd: str, depth: int = 0) -> list[Command]:
    commands: list[Command] = []
    # For each subshell, the folders that it has been in. A `cd` never leaves its subshell.
    visited: dict[tuple[int, ...], list[str]] = {(): [cwd]}
    for command in Parser(script).commands():
        words, within = command.words, command.subshells
        while words and _is_prefix(words[0]):
            del words[0]
        outer = next(within[:at] for at in range(len(within), -1, -1) if within[:at] in visited)
        folders = visited.setdefault(within, visited[outer][:])
        command.folder = folders[-1]
        commands.append(command)
        if command.program in ("cd", "pushd", "popd"):
            folders.append(_destination(command, folders))
        for inner in _scripts_in(command) if depth < _MAX_DEPTH else ():
            commands += parse(inner, command.folder, depth + 1)
    return commands


def without_quotations(script: str, commands: list[Command]) -> str:
    """The script, less the text that it only searches for, prints, or puts in a file or message."""
    feeders = [command.feeder for command in commands]
    for command in commands:
        is_quoting = command.program in _QUOTERS or tuple(command.words[:2]) in _QUOTING_VERBS
        if is_quoting and (
            command not in feeders or command.program not in ("echo", "printf", "cat")
        ):
            texts = [word for word in command.words if " " in word and "$(" not in word]
            for text in filter(None, [*texts, command.heredoc]):
                script = script.replace(text, "", 1)
    return script


def _destination(command: Command, folders: list[str]) -> str:
    target = expand(command.words[-1] if command.words[1:] else "~")
    if command.program == "popd" or target == "-":
        return folders[-2:][0]
    # Where a variable leads is unknown, but it is not known to be in the workspace.
    return "/" if "$" in target else os.path.normpath(os.path.join(folders[-1], target))


def _scripts_in(command: Command) -> list[str]:
    if command.program not in _SHELLS:
        return command.substitutions
    words = command.words
    flags = [at for at, word in enumerate(words[:-1]) if word[:1] == "-" and "c" in word]
    return [words[flags[0] + 1] if flags else command.heredoc or ""]


def expand(word: str) -> str:
    for home in ("~", "$HOME", "${HOME}"):
        if word == home or word.startswith(f"{home}/"):
            word = os.environ.get("HOME", "/") + word[len(home) :]
    return usable_path(word.removeprefix("$PWD/").removeprefix("${PWD}/"))


def _is_prefix(word: str) -> bool:
    """An assignment, a program that only runs another, or such a program's option."""
    is_assignment = "=" in word and word.partition("=")[0].isidentifier()
    return (
        is_assignment or word in _WRAPPERS or word.startswith("-") or word.rstrip("smh").isdigit()
    )
