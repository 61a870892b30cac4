import os

import click

from pathrule_hooks.commands.common import use_index
from pathrule_hooks.commands.completion import approved_names
from pathrule_hooks.commands.terminal import echo_verbatim
from pathrule_hooks.reports.answers import read_item
from pathrule_hooks.reports.locations import Locator


@click.command("read")
@click.argument("name", shell_complete=approved_names)
def command(name: str) -> None:
    """Print one item in full.

    NAME is its name, kind/name or title. It must have been approved.
    """
    locations, name = Locator(os.getcwd()).locate_item("", name)
    item = read_item(locations, name, use_index, with_personal=True)
    item.record_use()
    echo_verbatim(item.text)
