import click

from pathrule_hooks.commands.common import printable, use_index
from pathrule_hooks.commands.completion import approved_names
from pathrule_hooks.context.answers import find_entry, full_text
from pathrule_hooks.index.reader import Index
from pathrule_hooks.knowledge.workspace import require_root
from pathrule_hooks.ledger import usage


@click.command("read")
@click.argument("name", shell_complete=approved_names)
def command(name: str) -> None:
    """Print one approved item in full, by name, kind/name or title."""
    root = require_root()

    def read(index: Index) -> str:
        entry = find_entry(index, root, name, personal=True)
        text = full_text(index, entry)
        usage.record(root, [(entry.key, usage.READ, entry.tokens)])
        return text

    click.echo(printable(use_index(root, read)))
