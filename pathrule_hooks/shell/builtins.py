"""The commands that change their own shell: its folder or its variables."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.shell.machine import Machine
    from pathrule_hooks.shell.script import Command
    from pathrule_hooks.shell.walk import Shell


def apply(command: Command, shell: Shell, machine: Machine) -> None:
    program = command.program
    operands = [word for word in command.words[1:] if word == "-" or word[:1] != "-"]
    if program in ("cd", "pushd", "popd"):
        destination = _destination(program, operands[0] if operands else "~", shell, machine)
        shell.pushed += [shell.folder] if program == "pushd" else []
        shell.previous, shell.folder = shell.folder, destination
        return
    for word in operands:
        if program in ("read", "unset"):
            shell.variables.pop(word, None)
        elif "=" in word:
            shell.assign(word)


def _destination(program: str, target: str, shell: Shell, machine: Machine) -> str:
    if program == "popd":
        return shell.pushed.pop() if shell.pushed else shell.folder
    if target == "-":
        return shell.previous
    # Where a variable leads is unknown, but it is not known to be in the workspace.
    folder = machine.locate(shell.folder, target or ".") or "/"
    return folder if len(folder) < 4096 else shell.folder
