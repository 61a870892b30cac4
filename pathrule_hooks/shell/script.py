"""What a shell script runs, and in which folder."""

from __future__ import annotations

import posixpath

from pathrule_hooks.fast.frozen import Frozen
from pathrule_hooks.shell.machine import Machine
from pathrule_hooks.shell.syntax import Clause, Parser

_MAX_DEPTH = 3
_SHELLS = ("sh", "bash", "zsh", "dash")
_QUOTERS = ("grep", "egrep", "rg", "ag", "echo", "printf", "cat")
_QUOTING_VERBS = (*(("git", verb) for verb in ("commit", "tag", "grep", "log")), ("gh", "pr"))
_WRAPPERS = (
    *("sudo", "env", "command", "exec", "time", "nohup", "nice", "xargs", "timeout"),
    *("if", "then", "else", "do", "while", "!", "{"),
)


class Command(Frozen):
    """One simple command without its wrappers, and the folder that it runs in."""

    words: list[str]
    folder: str
    inputs: list[str]
    outputs: list[str]
    appends: bool
    heredoc: str | None
    # The command whose output is piped into this one.
    feeder: Command | None

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""


class Script(Frozen):
    text: str
    cwd: str
    machine: Machine
    commands: list[Command]


def parse(text: str, cwd: str, machine: Machine) -> Script:
    return Script(text, cwd, machine, _commands(text, cwd, machine, 0))


def without_quotations(script: Script) -> str:
    """The script, less the text that it only searches for, prints, or puts in a file or message."""
    left, feeders = script.text, [command.feeder for command in script.commands]
    for command in script.commands:
        is_quoting = command.program in _QUOTERS or tuple(command.words[:2]) in _QUOTING_VERBS
        if is_quoting and (
            command not in feeders or command.program not in ("echo", "printf", "cat")
        ):
            texts = [word for word in command.words if " " in word and "$(" not in word]
            for text in filter(None, [*texts, command.heredoc]):
                left = left.replace(text, "", 1)
    return left


def _commands(text: str, cwd: str, machine: Machine, depth: int) -> list[Command]:
    commands: list[Command] = []
    made: dict[Clause | None, Command] = {}
    # For each subshell, the folders that it has been in. A `cd` never leaves its subshell.
    visited: dict[tuple[int, ...], list[str]] = {(): [cwd]}
    for clause in Parser(text).clauses():
        words, within = clause.words, clause.subshells
        while words and _is_prefix(words[0]):
            del words[0]
        outer = next(within[:at] for at in range(len(within), -1, -1) if within[:at] in visited)
        folders = visited.setdefault(within, visited[outer][:])
        command = made[clause] = Command(
            words=words,
            folder=folders[-1],
            inputs=clause.inputs,
            outputs=clause.outputs,
            appends=clause.appends,
            heredoc=clause.heredoc,
            feeder=made.get(clause.feeder),
        )
        commands.append(command)
        if command.program in ("cd", "pushd", "popd"):
            folders.append(_destination(command, folders, machine))
        inner = [_script_run_by(command)] if command.program in _SHELLS else clause.substitutions
        for script in inner if depth < _MAX_DEPTH else ():
            commands += _commands(script, command.folder, machine, depth + 1)
    return commands


def _destination(command: Command, folders: list[str], machine: Machine) -> str:
    target = machine.expand(command.words[-1] if command.words[1:] else "~")
    if command.program == "popd" or target == "-":
        return folders[-2:][0]
    # Where a variable leads is unknown, but it is not known to be in the workspace.
    return "/" if "$" in target else posixpath.normpath(posixpath.join(folders[-1], target))


def _script_run_by(shell: Command) -> str:
    words = shell.words
    flags = [at for at, word in enumerate(words[:-1]) if word[:1] == "-" and "c" in word]
    return words[flags[0] + 1] if flags else shell.heredoc or ""


def _is_prefix(word: str) -> bool:
    """An assignment, a program that only runs another, or such a program's option."""
    is_assignment = "=" in word and word.partition("=")[0].isidentifier()
    return (
        is_assignment or word in _WRAPPERS or word.startswith("-") or word.rstrip("smh").isdigit()
    )
