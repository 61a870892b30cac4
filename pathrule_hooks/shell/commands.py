"""The commands that a script runs, and the text that flows between them."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Stream:
    """As much as is known of what a command prints or is given. By default, that is nothing."""

    text: str = ""
    # Files whose contents pass through unchanged.
    files: Sequence[str] = ()
    # Whether `text` is all that the stream holds.
    is_whole: bool = False


UNSEEN = Stream()


def concatenate(streams: list[Stream]) -> Stream:
    files = [file for stream in streams for file in stream.files]
    is_whole = all(stream.is_whole for stream in streams)
    return Stream("".join(stream.text for stream in streams), files, is_whole)


@dataclass(frozen=True)
class Redirect:
    # With its descriptor, as in `2>`.
    operator: str
    target: str

    @property
    def is_output(self) -> bool:
        """Return whether this writes to a file, which `2>&1` and `>&-` do not."""
        is_descriptor = self.target.isdigit() or self.target == "-"
        return ">" in self.operator and not (self.operator.endswith("&") and is_descriptor)


@dataclass(frozen=True)
class FileOutput:
    """Output that is redirected to a file."""

    path: str
    appends: bool
    stream: Stream
    # The last command before the write.
    after: "Command | None" = None


@dataclass(frozen=True, eq=False)
class Command:
    """One run of a simple command, unquoted and without its wrappers.

    Commands compare by identity: two runs of the same words are different events of a script.
    """

    words: list[str]
    # Where the command runs, and where its shell is. `env -C` and the like set them apart.
    folder: str
    shell_folder: str
    stdin: Stream = UNSEEN
    # The command whose output is piped into this one.
    piped_from: "Command | None" = None
    redirects: Sequence[Redirect] = ()
    # The operator that follows the command.
    separator: str = ";"
    # What stood before the command, outermost first: assignments, `sudo -u deploy` and so on.
    wrappers: Sequence[list[str]] = ()
    # Git's options before its verb, which are not in `words`.
    global_options: Sequence[str] = ()
    # How the command was written, if `words` are a translation from PowerShell.
    original: str = ""

    @cached_property
    def program(self) -> str:
        """The program's name, without its folder or a version as in `npx prisma@latest`."""
        name = posixpath.basename(self.words[0]) if self.words else ""
        return name.partition("@")[0].partition("==")[0] or name
