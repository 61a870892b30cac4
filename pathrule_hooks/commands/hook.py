"""`pathrule hook`, which committed project hooks run. It neither starts nor asks the engine."""

import click

from pathrule_hooks.clients.event import EVENTS, HookSlot
from pathrule_hooks.clients.registry import MODULES
from pathrule_hooks.commands.terminal import echo
from pathrule_hooks.hook.launch import read_payload, respond
from pathrule_hooks.hook.request import NO_RECEIPT


@click.command("hook")
@click.option(
    "--client",
    type=click.Choice(list(MODULES)),
    help="The agent that sent it. Default: guessed from the JSON.",
)
@click.option(
    "--event",
    type=click.Choice(EVENTS),
    metavar="NAME",
    help="The event, such as SessionStart, if the JSON does not name it.",
)
@click.option(
    "--output-bytes",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="The most to print. Default: the agent's own limit.",
)
@click.option("--dry-run", is_flag=True, help="Do not record the text as sent.")
def command(client: str | None, event: str | None, output_bytes: int, dry_run: bool) -> None:
    """Run one hook on an event's JSON from standard input."""
    arguments = [*HookSlot(0, 1, output_bytes).arguments(), NO_RECEIPT]
    if dry_run:
        arguments.append("--dry-run")
    if client:
        arguments += ["--client", client]
    if silence := respond(read_payload(), event or "", arguments).silence:
        echo(f"pathrule: nothing to deliver: {silence}", err=True)
