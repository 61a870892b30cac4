import click

from pathrule_hooks.clients.registry import MODULES
from pathrule_hooks.hook.launch import serve


@click.command("hook")
@click.option("--client", type=click.Choice(list(MODULES)), help="Default: by the payload.")
@click.option("--dry-run", is_flag=True, help="Leave the ledger as it is.")
def command(client: str | None, dry_run: bool) -> None:
    """Run a hook on the payload given on standard input."""
    if silence := serve(client, dry_run=dry_run):
        click.echo(f"pathrule: nothing to deliver: {silence}", err=True)
