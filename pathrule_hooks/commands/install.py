import shutil

import click

from pathrule_hooks import folders
from pathrule_hooks.commands.common import client_option
from pathrule_hooks.index.text import tokens
from pathrule_hooks.install import registration
from pathrule_hooks.install.registration import CLIENTS


@click.command("install")
@client_option(CLIENTS, "Default: every client that is found.")
@click.option("--offline", is_flag=True, help="Do not fetch the token vocabulary.")
def command(names: list[str], offline: bool) -> None:
    """Register the hooks and the MCP server with Claude Code and Codex."""
    clients = [CLIENTS[name] for name in names] or registration.found_clients()
    for line in registration.install(clients):
        click.echo(line)
    if not clients:
        click.echo("Neither Claude Code nor Codex was found. Run `pathrule install` once one is.")
    # An upgrade can change how files are read and words are stemmed.
    shutil.rmtree(f"{folders.current().cache}/indexes", ignore_errors=True)
    if not tokens.has_vocabulary() and (offline or not tokens.fetch_vocabulary()):
        click.echo(
            "The token vocabulary was not fetched, so sizes are estimated with care. "
            "`pathrule install` tries again."
        )
