"""What several commands share: options, forms of output, and an index with a progress bar."""

import os
import shutil
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TypeVar

import click

from pathrule_hooks import json_text
from pathrule_hooks.clients.registry import all_clients
from pathrule_hooks.commands.terminal import echo, echo_verbatim, progress_bar
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.index.cache import IndexCache
from pathrule_hooks.index.reader import Index
from pathrule_hooks.kinds import KINDS, kind_named
from pathrule_hooks.knowledge.problems import Problem
from pathrule_hooks.knowledge.sources.source import KnowledgeFile
from pathrule_hooks.knowledge.text import one_line
from pathrule_hooks.visible import visible, visible_json

Result = TypeVar("Result")
Command = TypeVar("Command", bound=Callable[..., None])

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
path_option = click.option(
    "--path",
    "paths",
    multiple=True,
    metavar="PATH",
    help="A file or folder that the task is about. Repeatable.",
)

_FILES_WORTH_A_BAR = 300


class KindChoice(click.Choice[str]):
    """A kind of item, in any case, and in the plural too."""

    def __init__(self, example: str) -> None:
        super().__init__(KINDS, case_sensitive=False)
        self._fix = f"Use one of {', '.join(KINDS)}, as in `{example}`."

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return kind_named(value) or self.fail(f"{value!r} is not a kind. {self._fix}", param, ctx)

    def get_missing_message(self, param: click.Parameter, ctx: click.Context | None) -> str:
        return self._fix


def client_option(clients: Collection[str], help_text: str) -> Callable[[Command], Command]:
    """Return a repeatable `--client` option, which is passed on as `names` without aliases."""
    aliases = {alias: client.name for client in all_clients() for alias in client.aliases}

    def resolve(_context: click.Context, _option: click.Parameter, names: list[str]) -> list[str]:
        return list(dict.fromkeys(aliases.get(name, name) for name in names))

    choice = click.Choice([*clients, *aliases])
    return click.option(
        "--client",
        "names",
        multiple=True,
        type=choice,
        callback=resolve,
        metavar="NAME",
        help=f"{help_text} NAME is one of {', '.join(clients)}.",
    )


def use_index(root: str | None, work: Callable[[Index], Result]) -> Result:
    """Run `work` on a workspace's complete index, building that first if need be."""
    return IndexCache().use(root, work, indexing_progress)


def indexing_progress(files: list[KnowledgeFile]) -> Iterable[KnowledgeFile]:
    return progress_bar(files, "Indexing") if len(files) >= _FILES_WORTH_A_BAR else files


def for_each(names: Iterable[str], act: Callable[[str], None]) -> None:
    """Act on every name, and then exit 1 if any failed. So an interrupted run can be repeated."""
    has_failed = False
    for name in names:
        try:
            act(name)
        except PathruleError as error:
            echo(f"Error: {error}", err=True)
            has_failed = True
    if has_failed:
        sys.exit(1)


def print_json(value: object) -> None:
    """Print a value as JSON, with each dataclass as an object."""
    click.echo(visible_json(json_text.dumps(value, is_indented=True).decode()))


def print_problems(problems: Iterable[Problem], *, err: bool = True) -> None:
    for problem in problems:
        echo(f"{'error' if problem.is_error else 'warning'}: {problem}", err=err, hanging=2)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table that fits the terminal. In a pipe each row is one line, for `grep`."""
    # rich is slow to import, and most commands print no bar or table.
    from pathrule_hooks.commands.tables import lay_out

    has_width = sys.stdout.isatty() or "COLUMNS" in os.environ
    cells = [[one_line(visible(str(cell))) for cell in row] for row in (headings, *rows)]
    heading, *body = lay_out(cells, shutil.get_terminal_size().columns if has_width else None)
    echo_verbatim("\n".join(heading), bold=True)
    for lines in body:
        echo_verbatim("\n".join(lines))
