import click

from pathrule_hooks.commands.common import printable, use_index
from pathrule_hooks.context.answers import find_entry, full_text
from pathrule_hooks.knowledge.workspace import require_root


@click.command("read")
@click.argument("name")
def command(name: str) -> None:
    """Print one approved item in full, by name, kind/name or title."""
    root = require_root()
    text = use_index(root, lambda ix: full_text(ix, find_entry(ix, root, name, personal=True)))
    click.echo(printable(text))
