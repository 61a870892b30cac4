"""Enough of shell syntax to see which paths a command names. `shlex` would import `re`."""

from __future__ import annotations

import os

from pathrule_hooks.clients.event import usable_path

_MAX_STEPS = 20_000
_MAX_DEPTH = 3
_SHELLS = ("sh", "bash", "zsh", "dash")
_WRAPPERS = (
    *("sudo", "env", "command", "exec", "time", "nohup", "nice", "xargs", "timeout"),
    *("if", "then", "else", "do", "while", "!", "{"),
)


class Command:
    """One simple command, and the folder that it runs in."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.outputs: list[str] = []
        self.appends = False
        self.inputs: list[str] = []
        self.heredoc: str | None = None
        self.folder = ""

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""


def parse(script: str, cwd: str, depth: int = 0) -> list[Command]:
    commands: list[Command] = []
    for command in _Parser(script).commands():
        words = command.words
        while words and _is_prefix(words[0]):
            del words[0]
        command.folder = cwd
        commands.append(command)
        if command.program in ("cd", "pushd") and words[1:]:
            cwd = os.path.normpath(os.path.join(cwd, expand(words[-1])))
        elif command.program in _SHELLS and depth < _MAX_DEPTH:
            flags = [at for at, word in enumerate(words[:-1]) if word[:1] == "-" and "c" in word]
            inner = words[flags[0] + 1] if flags else command.heredoc or ""
            commands += parse(inner, cwd, depth + 1)
    return commands


def expand(word: str) -> str:
    for home in ("~", "$HOME", "${HOME}"):
        if word == home or word.startswith(f"{home}/"):
            word = os.environ.get("HOME", "/") + word[len(home) :]
    return usable_path(word.removeprefix("$PWD/").removeprefix("${PWD}/"))


def _is_prefix(word: str) -> bool:
    """An assignment, a program that only runs another, or such a program's option."""
    is_assignment = "=" in word and word.partition("=")[0].isidentifier()
    return is_assignment or word in _WRAPPERS or word.startswith("-") or word.isdigit()


class _Parser:
    def __init__(self, script: str) -> None:
        self._script = script
        self._at = 0
        self._steps = 0
        self._heredocs: list[tuple[Command, str]] = []

    def commands(self) -> list[Command]:
        script, found = self._script, [Command()]
        while self._at < len(script) and self._steps < _MAX_STEPS:
            self._steps += 1
            character = script[self._at]
            if character in "<>":
                self._redirect(found[-1])
            elif character == "#":
                self._at = self._find("\n", self._at)
            elif character in " \t\r" or script.startswith("&>", self._at):
                self._at += 1
            elif character in ";&|\n()`":
                self._at += 1
                found.append(Command())
                if character == "\n":
                    self._read_heredocs()
            else:
                word = self._word()
                is_descriptor = word.isdigit() and script[self._at : self._at + 1] == ">"
                found[-1].words += [word] if word and not is_descriptor else []
        return [command for command in found if command.words or command.outputs]

    def _redirect(self, command: Command) -> None:
        script, start = self._script, self._at
        while script[self._at : self._at + 1] in ("<", ">", "&", "|"):
            self._at += 1
        operator = script[start : self._at]
        while script[self._at : self._at + 1] in (" ", "-"):
            self._at += 1
        word = self._word()
        if operator == "<<":
            self._heredocs.append((command, word))
        elif operator == "<":
            command.inputs.append(word)
        elif operator in (">", ">>", ">|") and word:
            command.outputs.append(word)
            command.appends = operator == ">>"

    def _read_heredocs(self) -> None:
        script = self._script
        for command, marker in self._heredocs:
            start = self._at
            end = min(self._find_line(f"\n{indent}{marker}", start - 1) for indent in ("", "\t"))
            command.heredoc = script[start:end]
            self._at = self._find("\n", end + 1)
        self._heredocs = []

    def _word(self) -> str:
        script, parts, brackets = self._script, [], 0
        while self._at < len(script) and self._steps < _MAX_STEPS:
            self._steps += 1
            character = script[self._at]
            # In `app/(shop)/page.tsx` the parentheses belong to the word.
            if character == "(" and script[self._at - 1 : self._at] == "/":
                brackets += 1
            elif character == ")" and brackets:
                brackets -= 1
            elif character in " \t\r\n;&|()<>`":
                break
            if character in "'\"":
                parts.append(self._quoted(character))
                continue
            if character == "\\":
                self._at += 1
                character = script[self._at : self._at + 1].strip("\n")
            parts.append(character)
            self._at += 1
        return "".join(parts)

    def _quoted(self, quote: str) -> str:
        script, start = self._script, self._at + 1
        end = self._find(quote, start)
        while quote == '"' and end < len(script) and script[end - 1] == "\\" != script[end - 2]:
            end = self._find(quote, end + 1)
        self._at = end + 1
        return script[start:end].replace('\\"', '"') if quote == '"' else script[start:end]

    def _find_line(self, line: str, start: int) -> int:
        at = self._find(f"{line}\n", start)
        is_last = at == len(self._script) and self._script.endswith(line)
        return at - len(line) if is_last else at

    def _find(self, text: str, start: int) -> int:
        at = self._script.find(text, start)
        return at if at >= 0 else len(self._script)
