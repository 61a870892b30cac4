"""`pathrule uninstall`."""

import click

from pathrule_hooks import folders
from pathrule_hooks.clients.registry import client_named
from pathrule_hooks.commands.common import client_option
from pathrule_hooks.commands.terminal import echo
from pathrule_hooks.install import project, registration


@click.command("uninstall")
@client_option(registration.installable(), "An agent to remove it from. Default: all.")
@click.option(
    "--project",
    "is_project",
    is_flag=True,
    help="Remove the hooks that `install --project` added instead.",
)
def command(names: list[str], is_project: bool) -> None:
    """Remove Pathrule from your agents' settings.

    Your rules and memories stay.
    """
    if is_project:
        echo("\n".join(project.uninstall(names)) or "There were no project hooks.")
        return
    clients = [client_named(name) for name in names or registration.installable()]
    report = registration.uninstall(clients)
    echo("\n".join(report) or "No agent was set up, so there is nothing to remove.")
    if report and not names:
        own = folders.current()
        echo(f"Caches and session records remain in {own.cache} and {own.state}.")
