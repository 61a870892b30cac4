"""What a command prints, where its words alone tell."""

import posixpath
import re
from collections import deque
from itertools import takewhile

from pathrule_hooks.shell.allowance import Allowance
from pathrule_hooks.shell.commands import UNSEEN, Command, Stream, concatenate
from pathrule_hooks.shell.escapes import unescape
from pathrule_hooks.shell.find import found_by
from pathrule_hooks.shell.machine import Machine
from pathrule_hooks.shell.options import operands_of

# Without operands, these print the lines that they are given.
_PASS_THROUGH = ("cat", "sort", "uniq", "envsubst")
_ECHO_OPTION = re.compile(r"-[neE]+")
_PRINTF_FIELD = re.compile(r"%%|%[-+ #0-9.]*([^%]?)")


class ScriptFiles:
    """What a script has put in files so far, since it may go on to run or print one."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        # By absolute path, or by the word that stands in for a `<(...)`.
        self.written: dict[str, Stream] = {}

    def read(self, folder: str, word: str) -> Stream:
        """Return what the script wrote to a file, or else a stream that only names the file."""
        path = self._machine.locate(folder, word)
        return self.written.get(path or word) or Stream(files=[path] if path else [])


def printed_by(
    command: Command, machine: Machine, files: ScriptFiles, allowance: Allowance
) -> Stream:
    program, arguments = command.program, command.words[1:]
    if program == "cat" and operands_of(command.words):
        output = _cat(command, files, allowance)
    elif program == "tee" or (program in _PASS_THROUGH and not operands_of(command.words)):
        output = command.stdin
    elif program == "echo":
        output = Stream(_echo(arguments), is_whole=True)
    elif program == "printf":
        output = Stream(_printf(arguments, allowance), is_whole=True)
    elif program == "pwd":
        output = _lines([command.folder])
    elif program == "find":
        output = _lines(found_by(command.words))
    elif program == "git" and arguments == ["rev-parse", "--show-toplevel"]:
        top = git_top_level(command.folder, machine)
        output = _lines([top]) if top else UNSEEN
    else:
        return UNSEEN
    allowance.spend(len(output.files), characters=len(output.text))
    return output


def _lines(lines: list[str]) -> Stream:
    return Stream("".join(f"{line}\n" for line in lines), is_whole=True)


def _cat(command: Command, files: ScriptFiles, allowance: Allowance) -> Stream:
    streams = []
    for name in operands_of(command.words):
        stream = command.stdin if name == "-" else files.read(command.folder, name)
        if not allowance.spend(1 + len(stream.files), characters=len(stream.text)):
            return UNSEEN
        streams.append(stream)
    return concatenate(streams)


def _echo(arguments: list[str]) -> str:
    options = list(takewhile(_ECHO_OPTION.fullmatch, arguments))
    letters, text = "".join(options), " ".join(arguments[len(options) :])
    if "e" in letters:
        text = unescape(text)
    return text if "n" in letters else f"{text}\n"


def _printf(arguments: list[str], allowance: Allowance) -> str:
    values = deque(arguments)
    if values and values[0] == "--":
        values.popleft()
    if not values or arguments[0] == "-v":
        return ""
    template = unescape(values.popleft())

    def fill(field: re.Match[str]) -> str:
        if field[0] == "%%":
            return "%"
        value = values.popleft() if values else ""
        return unescape(value) if field[1] == "b" else value

    pieces = []
    # The template is used again for as long as it takes values, and there are some left.
    while allowance.spend(words=template.count("%"), characters=len(template)):
        count = len(values)
        pieces.append(_PRINTF_FIELD.sub(fill, template))
        if len(values) in (0, count):
            break
    return "".join(pieces)


def git_top_level(folder: str, machine: Machine) -> str:
    """Return the top folder of the checkout that holds a folder, or "" if none does."""
    while not machine.exists(f"{folder}/.git"):
        if posixpath.dirname(folder) == folder:
            return ""
        folder = posixpath.dirname(folder)
    return folder
