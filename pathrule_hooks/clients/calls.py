"""What a tool call does, in terms that are the same for every client."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from pathrule_hooks import environment
from pathrule_hooks.clients.files import names_in
from pathrule_hooks.shell.changes import Change
from pathrule_hooks.shell.looks import Look, looks_below, split_paths
from pathrule_hooks.shell.machine import Machine, usable_path
from pathrule_hooks.shell.paths import paths_in
from pathrule_hooks.shell.script import Script, parse


@dataclass(frozen=True)
class SampleCall:
    """A made-up call. It runs `command`, or else adds `text` to `path`, or else reads `path`."""

    # For the person, as in "after the edit".
    moment: str
    path: str = ""
    text: str = ""
    command: str = ""
    # If it is not empty, the command fails with this output.
    error: str = ""

    @classmethod
    def opening(cls, path: str, shown: str) -> Self:
        """Return the call that reads a file or lists a folder."""
        if os.path.isdir(path):
            return cls(f"after listing {shown}", command=f"ls {shlex.quote(path)}")
        return cls(f"after reading {shown}", path)


@dataclass(frozen=True)
class ToolCall:
    """What a call runs, reads and changes. Paths may be relative to `cwd`."""

    cwd: str
    script: Script | None = None
    reads: Sequence[str] = ()
    # The changes that the arguments spell out. What a script writes is worked out from the script.
    changes: Sequence[Change] = ()
    # What the client's own tools search.
    looks: Sequence[Look] = ()

    @cached_property
    def touched_paths(self) -> list[str]:
        """The absolute paths that the call names, in their order."""
        named = [*self.reads, *(change.path for change in self.changes)]
        named += [look.path for look in self.looks if look.path != self.cwd]
        paths = [os.path.join(self.cwd, path) for path in named]
        if self.script:
            paths += paths_in(self.script)
        return list(dict.fromkeys(map(os.path.normpath, paths)))

    def opened_and_looked(self) -> tuple[list[str], list[Look]]:
        """Return the absolute paths that the call may read or change, and where it only looks."""
        opened, looks = split_paths(self.script) if self.script else ([], [])
        # Some clients list a folder with the tool that reads a file.
        reads = [os.path.normpath(os.path.join(self.cwd, path)) for path in self.reads]
        looks += [*self.looks, *(Look(path) for path in reads if os.path.isdir(path))]
        files = [path for path in reads if not os.path.isdir(path)]
        changed = [os.path.join(self.cwd, change.path) for change in self.changes]
        return list(dict.fromkeys(map(os.path.normpath, files + changed + opened))), looks


def local_machine() -> Machine:
    """Return the look-ups of the machine that the hook runs on."""
    home = environment.getenv("HOME", "/")
    return Machine(home, os.path.lexists, os.path.isdir, os.path.islink, names_in)


def shell_call(text: str, cwd: str, *, is_powershell: bool = False) -> ToolCall:
    """Parse a command line into a call."""
    if not text:
        return ToolCall(cwd)
    return ToolCall(cwd, parse(text, cwd, local_machine(), is_powershell=is_powershell))


def search_call(paths: Sequence[str], glob: str, cwd: str) -> ToolCall:
    """Return a call that searches these paths for files that match `glob`. One file is read."""
    located = [os.path.join(cwd, usable_path(path)) for path in paths]
    if len(located) == 1 and os.path.isfile(located[0]):
        return ToolCall(cwd, reads=located)
    looks = [look for path in located for look in looks_below(path, usable_path(glob))]
    return ToolCall(cwd, looks=looks)
