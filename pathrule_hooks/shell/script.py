"""What a script comes to: the commands that it runs, and the text that it sends to files."""

from dataclasses import dataclass, field

from pathrule_hooks.shell.commands import Command, FileOutput
from pathrule_hooks.shell.machine import Machine


@dataclass(frozen=True)
class Script:
    text: str
    cwd: str
    machine: Machine
    commands: list[Command]
    outputs: list[FileOutput]
    # False when the script is too long or too deeply nested to be read to its end.
    is_complete: bool
    # Kept by `Spellings`, since requirements and cues read the same commands.
    spelled: dict[Command, list[str]] = field(default_factory=dict, compare=False)
    reordered: dict[Command, list[str]] = field(default_factory=dict, compare=False)


def parse(text: str, cwd: str, machine: Machine, *, is_powershell: bool = False) -> Script:
    """Work out what a script would do if it started in `cwd`. Any text is accepted."""
    # The reader is large, and only an event with a shell command needs it.
    from pathrule_hooks.shell.walk import Walk

    walk = Walk(machine)
    walk.follow(text, cwd, is_powershell)
    return Script(text, cwd, machine, walk.commands, walk.outputs, walk.is_complete)
