import click

from pathrule_hooks.authoring.approval import CHANGE, Waiting, waiting_in
from pathrule_hooks.commands.common import printable
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.knowledge.problems import shown_path
from pathrule_hooks.knowledge.workspace import find_root


@click.command("review")
def command() -> None:
    """Walk through what waits for approval."""
    everything = waiting_in(find_root("."))
    if not everything:
        click.echo("Nothing is waiting.")
    for position, waiting in enumerate(everything, 1):
        heading = f"[{position}/{len(everything)}] {waiting.item.key} ({waiting.reason})"
        click.secho(f"\n{printable(heading)}", bold=True)
        try:
            if not _review(waiting):
                return
        except PathruleError as error:
            click.echo(f"Skipped: {error}", err=True)


def _review(waiting: Waiting) -> bool:
    """Show one and act on the answer. Returns whether to go on."""
    preview = waiting.preview()
    colours = {"+": "green", "-": "red"} if waiting.reason == CHANGE else {}
    for line in printable(preview).splitlines():
        click.secho(line, fg=colours.get(line[:1]))
    answer = ""
    while answer not in ("a", "r", "s", "q"):
        answer = click.prompt("[a]pprove, [r]eject, [s]kip or [q]uit", default="s")[:1].lower()
    if answer == "a":
        click.echo(f"Approved: {shown_path(waiting.root, str(waiting.approve(preview)))}")
    elif answer == "r":
        waiting.reject()
        click.echo("Rejected.")
    return answer != "q"
