import sys

import click

from pathrule_hooks.authoring import enrichment
from pathrule_hooks.clients import headless
from pathrule_hooks.commands.common import client_option
from pathrule_hooks.commands.terminal import echo, echo_verbatim
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.install.programs import first_on_path, not_on_path, setups_named
from pathrule_hooks.install.registration import installable
from pathrule_hooks.knowledge.item import Item
from pathrule_hooks.plurals import counted
from pathrule_hooks.reports.listing import items_without_triggers
from pathrule_hooks.workspace.roots import require_root


@click.command("enrich")
@client_option(installable(), "The agent to ask. Default: the first that is on PATH.")
@click.option("--model", help="The model that the agent should use.")
@click.option(
    "--batch-size",
    type=click.IntRange(1, 50),
    default=10,
    metavar="N",
    help="Items in one request, up to 50. Default: 10.",
)
@click.option(
    "--dry-run", is_flag=True, help="Ask the agent and show the changes, but write nothing."
)
def command(names: list[str], model: str | None, batch_size: int, dry_run: bool) -> None:
    """Have your agent add search phrases (triggers) to items.

    Triggers help a prompt to find an item that uses other words. This sends the items to your
    agent's model. An interrupted run goes on where it stopped.
    """
    root = require_root()
    lacking = items_without_triggers(root)
    if not lacking:
        echo("Every item has triggers already.")
        return
    setups = setups_named(names)
    client = first_on_path(setups)
    if client is None:
        raise PathruleError(not_on_path(setups), "Install it and sign in.")
    done = 0
    for start in range(0, len(lacking), batch_size):
        batch = lacking[start : start + batch_size]
        echo(f"Asking {client}: {start + len(batch)} of {len(lacking)}", err=True)
        answer = headless.ask(setups[client], enrichment.request_for(batch), model)
        done += sum(_add_triggers(root, item, answer, dry_run) for item in batch)
    echo(f"{'Would add' if dry_run else 'Added'} triggers to {counted(done, 'item')}.")
    if done < len(lacking):
        echo(f"{counted(len(lacking) - done, 'item')} left: run it again.")
        sys.exit(1)


def _add_triggers(root: str, item: Item, answer: str, dry_run: bool) -> bool:
    """Give an item its triggers from the answer, and return whether they could be used."""
    try:
        triggers = enrichment.json_in_answer(answer).get(item.key)
        echo_verbatim(enrichment.add_triggers(root, item, triggers, dry_run=dry_run))
    except PathruleError as error:
        echo(f"Rejected for {item.key}: {error}", err=True)
        return False
    return True
