import click

from pathrule_hooks.authoring.approval import CHANGE, Waiting, unreadable_proposals, waiting_in
from pathrule_hooks.commands.terminal import echo_styled
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.knowledge.problems import shown_path
from pathrule_hooks.knowledge.workspace import find_root


@click.command("review")
def command() -> None:
    """Walk through what waits for approval."""
    root = find_root(".")
    everything = waiting_in(root)
    for problem in unreadable_proposals(root):
        click.echo(problem, err=True)
    if not everything:
        click.echo("Nothing is waiting.")
    for position, waiting in enumerate(everything, 1):
        heading = f"[{position}/{len(everything)}] {waiting.item.key} ({waiting.reason})"
        echo_styled(f"\n{heading}", bold=True)
        try:
            if not _review(waiting):
                return
        except PathruleError as error:
            click.echo(f"Skipped: {error}", err=True)


def _review(waiting: Waiting) -> bool:
    """Show one and act on the answer. Returns whether to go on."""
    preview = waiting.preview()
    colours = {"+": "green", "-": "red"} if waiting.reason == CHANGE else {}
    for line in preview.removesuffix("\n").split("\n"):
        echo_styled(line, fg=colours.get(line[:1]))
    answer = ""
    while answer not in ("a", "r", "s", "q"):
        answer = click.prompt("[a]pprove, [r]eject, [s]kip or [q]uit", default="s")[:1].lower()
    if answer == "a":
        click.echo(f"Approved: {shown_path(waiting.root, str(waiting.approve(preview)))}")
    elif answer == "r":
        waiting.reject()
        click.echo("Rejected.")
    return answer != "q"
