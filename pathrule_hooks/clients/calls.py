"""What a tool call does, in terms that are the same for every client."""

from __future__ import annotations

import os

from pathrule_hooks.fast.frozen import Frozen
from pathrule_hooks.shell.machine import Machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from pathrule_hooks.shell.changes import Change
    from pathrule_hooks.shell.script import Script


class ToolCall(Frozen):
    """Its paths may be relative to `cwd`."""

    cwd: str
    script: Script | None = None
    reads: Sequence[str] = ()
    # What its arguments spell out. What a script writes is worked out from the script.
    changes: Sequence[Change] = ()

    def touched_paths(self) -> list[str]:
        """Absolute paths, in the order that the call gives them."""
        named = [*self.reads, *(change.path for change in self.changes)]
        paths = [os.path.join(self.cwd, path) for path in named]
        if self.script:
            from pathrule_hooks.shell.paths import paths_in

            paths += paths_in(self.script)
        return list(dict.fromkeys(map(os.path.normpath, paths)))


def shell_call(text: str, cwd: str, *, is_powershell: bool = False) -> ToolCall:
    """The one place where a command is parsed."""
    from pathrule_hooks.shell.script import parse

    home = os.getenv("HOME", "/")
    machine = Machine(home, os.path.lexists, os.path.isdir, os.path.islink, _names_in)
    return ToolCall(cwd, parse(text, cwd, machine, is_powershell=is_powershell) if text else None)


def other_call(tool: str, given: object, cwd: str) -> ToolCall:
    """A tool that is not the client's own, such as an MCP server's."""
    from pathrule_hooks.clients.other_tools import read_call

    return read_call(tool, given, cwd) if isinstance(given, dict) else ToolCall(cwd)


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
