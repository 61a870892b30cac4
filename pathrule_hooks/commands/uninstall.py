import click

from pathrule_hooks import folders
from pathrule_hooks.commands.common import client_option
from pathrule_hooks.install import registration
from pathrule_hooks.install.registration import CLIENTS


@click.command("uninstall")
@client_option(CLIENTS, "Default: every client.")
def command(names: list[str]) -> None:
    """Remove the hooks and the MCP server. Knowledge stays."""
    report = registration.uninstall([CLIENTS[name] for name in names or CLIENTS])
    click.echo("\n".join(report) or "Nothing was registered.")
    if report and not names:
        own = folders.current()
        click.echo(f"Caches and session records remain in {own.cache} and {own.state}.")
