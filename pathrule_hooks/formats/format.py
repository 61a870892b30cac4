"""What is known of one tool's instruction files."""

from collections.abc import Callable
from dataclasses import dataclass

from pathrule_hooks.formats.native import Instruction
from pathrule_hooks.formats.output import Compilation


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    # A regular expression for its files' paths, from the folder that they govern.
    paths: str
    # From a file's path, that folder and its text.
    read: Callable[[str, str, str], Instruction]
    # The text of each file to write, by path.
    compile_files: Callable[[Compilation], dict[str, str]]
    # Globs for the files that are wholly ours, and the files in which we only have a region.
    own_files: tuple[str, ...] = ()
    shared_files: tuple[str, ...] = ()
    # Whether hooks serve this tool, so that it gets only an index unless asked for more.
    has_hooks: bool = False
