import click

from pathrule_hooks.authoring.approval import find_waiting
from pathrule_hooks.knowledge.problems import shown_path
from pathrule_hooks.knowledge.workspace import find_root


@click.command("approve")
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
def command(names: tuple[str, ...]) -> None:
    """Approve what waits under this name."""
    root = find_root(".")
    for name in names:
        waiting = find_waiting(root, name)
        click.echo(f"Approved {waiting.item.key}: {shown_path(root, str(waiting.approve()))}")
