import os

import click

from pathrule_hooks.commands.common import (
    json_option,
    path_option,
    print_json,
    printable,
    use_index,
)
from pathrule_hooks.context.answers import NOTHING_APPLIES, requested_context
from pathrule_hooks.context.locating import locate
from pathrule_hooks.selection.block import render


@click.command("context")
@click.argument("intent", nargs=-1)
@path_option
@json_option
def command(intent: tuple[str, ...], paths: tuple[str, ...], as_json: bool) -> None:
    """Print what applies to a task, as pathrule_get_context does."""
    where = locate(os.getcwd(), "", list(paths))
    selection = use_index(
        where.root, lambda index: requested_context(index, where, " ".join(intent))
    )
    if as_json:
        print_json(
            [
                {
                    "kind": part.key.partition("/")[0],
                    "name": part.key.partition("/")[2],
                    "title": part.title,
                    "form": part.form,
                    "text": part.text,
                }
                for part in selection.parts
            ]
        )
    else:
        click.echo(printable(render(selection)) or NOTHING_APPLIES)
