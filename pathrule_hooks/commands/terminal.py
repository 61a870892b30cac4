"""Standard output and error. Text from files and agents must not be able to drive a terminal."""

import io
import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO, TypeVar

import click

from pathrule_hooks.visible import visible

Step = TypeVar("Step")

WIDTH = 80


class _EscapingStream(io.TextIOWrapper):
    """A UTF-8 stream that spells out control characters."""

    def __init__(self, stream: io.TextIOWrapper) -> None:
        stream.reconfigure(encoding="utf-8", errors="replace")
        super().__init__(stream.buffer, "utf-8", "replace", line_buffering=stream.line_buffering)
        self.raw_stream = stream

    def write(self, text: str) -> int:
        # click writes b"" to tell text streams from binary ones, and expects a TypeError.
        super().write(visible(text) if text else text)
        return len(text)


def escape_control_characters() -> None:
    """Spell out control characters in all text printed from now on. Hooks and MCP write bytes."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout = _EscapingStream(sys.stdout)
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr = _EscapingStream(sys.stderr)


def line_width(*, err: bool = False) -> int | None:
    """Return the terminal's width, or None if the stream goes to a pipe or a file."""
    is_terminal = (sys.stderr if err else sys.stdout).isatty()
    return shutil.get_terminal_size().columns if is_terminal else None


def echo(message: object, *, err: bool = False, hanging: int = 0) -> None:
    """Print prose, wrapped to the terminal. In a pipe, its lines stay as they are."""
    click.echo(_fitted(str(message), line_width(err=err), hanging), err=err)


def echo_wrapped(text: str, indent: int = 0, hanging: int = 0) -> None:
    """Print a paragraph that only people read, which in a pipe is wrapped to `WIDTH`."""
    echo(" " * indent + folded(text, indent, hanging), hanging=hanging)


def folded(text: str, indent: int, hanging: int = 0) -> str:
    """Return a paragraph that starts at column `indent`, wrapped to `WIDTH` if this is a pipe."""
    if line_width():
        return text
    return _fitted(text, WIDTH - indent, hanging).replace("\n", "\n" + " " * indent)


def echo_styled(text: str, *, fg: str | None = None, bold: bool = False) -> None:
    """Print prose in colour."""
    echo_verbatim(_fitted(text, line_width()), fg=fg, bold=bold)


def echo_labelled(
    label: str, text: str, hanging: int, *, fg: str | None = None, bold: bool = False
) -> None:
    """Print a label in colour, and prose that goes on from it."""
    first, newline, rest = (label + text).partition("\n")
    shown = _fitted(first, line_width(), hanging) + newline + _fitted(rest, line_width())
    end = len(visible(label).rstrip())
    echo_verbatim(shown[:end], fg=fg, bold=bold, nl=False)
    echo_verbatim(shown[end:])


def echo_verbatim(text: str, *, fg: str | None = None, bold: bool = False, nl: bool = True) -> None:
    """Print text whose line breaks matter, such as an item, a diff or a table."""
    # `click.secho` cannot colour it, since our streams spell out its colour codes.
    wants_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    shown = click.style(visible(text), fg=fg, bold=bold or None) if fg or bold else visible(text)
    click.echo(shown, _raw(sys.stdout), nl=nl, color=wants_colour)


def _fitted(text: str, width: int | None, hanging: int = 0) -> str:
    """Return a text within a width, with its escapes spelled out, since click drops some."""
    shown = visible(text)
    if width is None:
        return shown
    # It imports rich, which `pathrule hook` should not pay for.
    from pathrule_hooks.commands.wrapping import wrap

    return "\n".join(part for line in shown.split("\n") for part in wrap(line, width, hanging))


def progress_bar(steps: Sequence[Step], description: str) -> Iterable[Step]:
    """Yield the steps, with a progress bar on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        return steps
    # rich is slow to import, and most commands print no bar or table.
    from rich.console import Console
    from rich.progress import track

    return track(steps, description, console=Console(file=_raw(sys.stderr)), transient=True)


def _raw(stream: TextIO) -> TextIO:
    """Return the stream that prints control characters as they are, for our own colours."""
    stream.flush()
    return stream.raw_stream if isinstance(stream, _EscapingStream) else stream
