"""Writes a command out as the texts that a rule's pattern is tried on."""

import posixpath
import shlex
from dataclasses import replace

from pathrule_hooks.shell import data
from pathrule_hooks.shell.commands import Command, Redirect
from pathrule_hooks.shell.interpreters import SHELLS, inline_script
from pathrule_hooks.shell.machine import UNKNOWN, Machine
from pathrule_hooks.shell.options import Arguments, is_option
from pathrule_hooks.shell.script import Script, parse
from pathrule_hooks.shell.snippets import with_arguments_joined
from pathrule_hooks.shell.subcommands import with_options_last

_LONGEST_PIPELINE = 8
_LONGEST_EARLIER_STAGE = 1000
_LONGEST_REMOTE_SCRIPT = 10_000
_MAX_DASHES = 3
_SSH_OPTIONS_WITH_VALUE = "-b -c -D -E -F -i -J -L -l -m -o -p -R -S -W"


class Spellings:
    """Spells out a script's commands, each only once."""

    def __init__(self, script: Script) -> None:
        self._machine = script.machine
        self._known, self._reordered = script.spelled, script.reordered

    def of(self, command: Command) -> list[str]:
        """Return a command as written, then without each wrapper, and last at its barest."""
        if command not in self._known:
            remote = _remote_commands(command, self._machine)
            self._known[command] = _spell(_with_remote_commands(command, remote))
        return self._known[command]

    def reordered(self, command: Command) -> list[str]:
        """Return a command, and those that it hands on, with options after subcommands."""
        if command not in self._reordered:
            remote = _remote_commands(command, self._machine)
            masked = _with_remote_commands(command, remote)
            texts = [text for one in (masked, *remote) for text in _spell_reordered(one)]
            self._reordered[command] = texts + _spell_after_dashes(command, self._machine)
        return self._reordered[command]

    def of_pipeline(self, last: Command) -> list[str]:
        """Return the pipeline that ends in a command, as it is written and at its barest."""
        earlier = [self.of(command) for command in pipeline_to(last)[:-1]]
        if not earlier:
            return []
        written = [texts[0][:_LONGEST_EARLIER_STAGE] for texts in earlier]
        bare = [texts[-1][:_LONGEST_EARLIER_STAGE] for texts in earlier]
        return [" | ".join([*written, self.of(last)[0]]), " | ".join([*bare, self.of(last)[-1]])]

    def of_sequence(self, commands: list[Command]) -> str:
        """Return all the commands on one line, with the operators between them."""
        return _joined(commands, [self.of(command)[0] for command in commands])


def pipeline_to(last: Command) -> list[Command]:
    """Return the last few commands of the pipeline that ends in this one."""
    commands = [last]
    while commands[0].piped_from and len(commands) < _LONGEST_PIPELINE:
        commands.insert(0, commands[0].piped_from)
    return commands


def _joined(commands: list[Command], texts: list[str]) -> str:
    pieces = []
    for command, text in zip(commands, texts, strict=True):
        is_shown = command.separator in ("&&", "||", "|", "&")
        pieces += [text, f" {command.separator} " if is_shown else "; "]
    return "".join(pieces[:-1])


def _remote_commands(command: Command, machine: Machine) -> list[Command]:
    """Return the commands that a command sends to a remote shell, if they can all be read."""
    remote = _remote_script(command)
    text = " ".join(command.words[remote.start : remote.stop])
    if not text or len(text) > _LONGEST_REMOTE_SCRIPT:
        return []
    script = parse(text, "/", machine)
    return script.commands if script.is_complete else []


def _with_remote_commands(command: Command, commands: list[Command]) -> Command:
    """Return the command with its remote script spelled out as `commands`, without their data."""
    if not commands:
        return command
    words, remote = command.words, _remote_script(command)
    text = _joined(commands, [_spell(inner)[0] for inner in commands])
    return replace(command, words=[*words[: remote.start], text, *words[remote.stop :]])


def _remote_script(command: Command) -> range:
    """Return the positions of the words that a shell on another machine or in a container reads."""
    words = command.words
    if command.program == "ssh":
        after_host = Arguments(words, _SSH_OPTIONS_WITH_VALUE, in_order=True).operands[1:]
        return range(len(words) - len(after_host), len(words))
    if command.program in data.CONTAINERS:
        for at, word in enumerate(words):
            if posixpath.basename(word) in SHELLS:
                inline = inline_script(replace(command, words=words[at:]))
                return range(at + inline.start, at + inline.stop)
    return range(0)


def _spell(command: Command) -> list[str]:
    words = data.without_data(command)
    ending = [_spell_redirect(redirect) for redirect in command.redirects]
    if command.stdin.text and data.acts_on_input(command):
        ending += ["<<<", with_arguments_joined(command.program, command.stdin.text)]
    written = [*words[:1], *command.global_options, *words[1:]]
    bare = [command.program, *words[1:]] if words else []
    forms = [bare] if written == bare else [written, bare]
    wrappers = [" ".join(data.without_values(wrapper)) for wrapper in command.wrappers]
    texts = [command.original] if command.original else []
    for start in range(len(wrappers) + 1):
        for form in forms:
            texts.append(" ".join([*wrappers[start:], *form, *ending]))
            # Without its redirections too, so that `$` matches after the last argument.
            if ending and form:
                texts.append(" ".join([*wrappers[start:], *form]))
    return [text.replace(UNKNOWN, "") for text in texts]


def _spell_reordered(command: Command) -> list[str]:
    """Return the readings of `with_options_last` for a command, alone and with its last wrapper."""
    # Git's options are known exactly, and `_spell` leaves them out.
    if command.program in ("", "git") or not data.may_have_subcommands(command.program):
        return []
    bare = [command.program, *data.without_data(command)[1:]]
    wrapper = data.without_values(command.wrappers[-1]) if command.wrappers else []
    inner = with_options_last(bare)
    readings = [*inner, *([*wrapper, *reading] for reading in inner if wrapper)]
    if any(map(is_option, wrapper)):
        readings += with_options_last([*wrapper, *bare])
    return [" ".join(reading).replace(UNKNOWN, "") for reading in readings]


def _spell_after_dashes(command: Command, machine: Machine) -> list[str]:
    """Return other spellings of what follows each `--`, since any program may run that.

    It may also be mere arguments, so the words as they are written do not count as a command.
    """
    program = command.program
    if "--" not in command.words or program == "git" or not data.may_have_subcommands(program):
        return []
    words = data.without_data(command)
    starts = [at + 1 for at, word in enumerate(words[:-1]) if word == "--"]
    texts = []
    for start in starts[:_MAX_DASHES]:
        written = " ".join(words[start:]).replace(UNKNOWN, "")
        if is_option(words[start]) or len(written) > _LONGEST_REMOTE_SCRIPT:
            continue
        for inner in parse(shlex.join(words[start:]), "/", machine).commands:
            spellings = [*_spell(inner), *_spell_reordered(inner)]
            texts += [text for text in spellings if text not in written]
    return texts


def _spell_redirect(redirect: Redirect) -> str:
    gap = "" if redirect.operator.endswith("&") else " "
    return redirect.operator + gap + data.escape_spaces(redirect.target)
