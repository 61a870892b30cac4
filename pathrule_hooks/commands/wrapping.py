"""Breaking a line of prose between words, and never inside a path, a name or a command."""

import os
import re
from contextlib import suppress

from rich.cells import cell_len

# What stays on one line although it has spaces.
_UNBROKEN = (
    r"(?<!\w)`[^`\s][^`]*`",  # anything quoted as code
    r"(?<![\w./`-])pathrule [a-z].*",  # a bare command, which runs to the end of its line
    r"/[^\s/]*[^\s/,.:;)] (?=[^\s/(`.~][^\s/]*/)",  # the space in `design system/`
)


def wrap(line: str, width: int, hanging: int = 0) -> list[str]:
    """Break a line to a width. The later lines keep its indent, and go `hanging` further in."""
    if cell_len(line) <= width:
        return [line]
    indent = len(line) - len(line.lstrip(" ")) + hanging
    lines: list[str] = []
    for gap, word in _words(line):
        if lines and cell_len(lines[-1] + gap + word) <= width:
            lines[-1] += gap + word
        else:
            # A long name gives up its indent, or the terminal would break it.
            room = max(width - cell_len(word), 0)
            lines.append(" " * min(indent if lines else len(gap), room) + word)
    return lines


def _words(line: str) -> list[tuple[str, str]]:
    """Return the pieces that a line may be broken between, each with the spaces before it."""
    folders = [re.escape(f"/{name}") for name in _folder_names() if " " in name]
    return re.findall(rf"( *)((?:{'|'.join([*folders, *_UNBROKEN])}|[^ ])+)", line)


def _folder_names() -> list[str]:
    """Return the folders above the user's work and home, which most printed paths go through."""
    names = os.path.expanduser("~").split("/")
    with suppress(OSError):  # the working folder may be gone
        names += os.getcwd().split("/")
    return sorted(names, key=len, reverse=True)
