import click

from pathrule_hooks.authoring.approval import Reason, Waiting, unreadable_proposals
from pathrule_hooks.authoring.review import ProposalEdit, Review, evidence_of
from pathrule_hooks.authoring.writer import path_warnings
from pathrule_hooks.commands.keys import KeyPrompt
from pathrule_hooks.commands.terminal import echo, echo_styled, echo_verbatim, echo_wrapped
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.knowledge.problems import shown_path
from pathrule_hooks.knowledge.text import one_line
from pathrule_hooks.workspace.roots import find_root

_ANSWERS = ("approve", "edit", "reject", "skip", "quit")
_EVIDENCE_SHOWN = 3
_PROMPT_LENGTH = 500
_CONTEXT_LENGTH = 200


@click.command("review")
def command() -> None:
    """Approve or reject what agents have proposed, one at a time."""
    root = find_root(".")
    review = Review(root)
    for problem in unreadable_proposals(root):
        echo(problem, err=True)
    if not review.queue:
        echo("Nothing is waiting.")
    prompt = KeyPrompt("[a]pprove, [e]dit, [r]eject, [s]kip or [q]uit", _ANSWERS, default="s")
    for position, waiting in enumerate(review.queue, 1):
        heading = f"[{position}/{len(review.queue)}] {waiting.item.key} ({waiting.reason})"
        try:
            if not _decide(review, waiting, heading, prompt):
                return
        except PathruleError as error:
            echo(f"Skipped: {error}", err=True)


def _decide(review: Review, waiting: Waiting, heading: str, prompt: KeyPrompt) -> bool:
    """Show one proposal and act on the answer. Return False if the person quits."""
    while True:
        echo_styled(f"\n{heading}", bold=True)
        preview = waiting.preview()
        _print_proposal(review, waiting, preview)
        answer = prompt.ask()
        if answer != "e":
            break
        waiting = _edit(waiting)
    if answer == "a":
        echo(f"Approved: {shown_path(waiting.root, str(waiting.approve(preview)))}")
    elif answer == "r":
        waiting.reject()
        echo("Rejected.")
    return answer != "q"


def _print_proposal(review: Review, waiting: Waiting, preview: str) -> None:
    """Print a proposal's text or diff, its evidence, and the approved item most like it."""
    colours = {"+": "green", "-": "red"} if waiting.reason == Reason.CHANGE else {}
    for line in preview.removesuffix("\n").split("\n"):
        echo_verbatim(line, fg=colours.get(line[:1]))
    for warning in path_warnings(waiting.root, waiting.item):
        echo_styled(f"\n{warning}", fg="red")
    if evidence := evidence_of(waiting):
        times = f": it came up {len(evidence)} times" if len(evidence) > 1 else ""
        echo_styled(f"\nEvidence{times}", fg="cyan")
    for found in evidence[:_EVIDENCE_SHOWN]:
        origin = found.client if found.said else f"{found.client}'s own note {found.file}"
        echo(f"  {found.day}, {origin}")
        _print_quote("Agent: ", found.after, _CONTEXT_LENGTH)
        _print_quote("You: ", found.said, _PROMPT_LENGTH)
    if nearest := review.nearest(waiting):
        echo_styled(f"\nMost like: {nearest.key} ({nearest.title})", fg="yellow")
        _print_quote("", nearest.body, _CONTEXT_LENGTH)


def _print_quote(speaker: str, text: str, length: int) -> None:
    """Print the first `length` characters of a text, if it has any, wrapped and indented."""
    if line := one_line(text):
        quote = line if len(line) <= length else f"{line[:length]}…"
        echo_wrapped(speaker + quote, indent=4)


def _edit(waiting: Waiting) -> Waiting:
    """Open a proposal in the editor, and return it as saved, or as it was if that fails."""
    revision = ProposalEdit(waiting)
    try:
        text = click.edit(revision.text, extension=".md", require_save=False)
        return waiting if text is None else revision.save(text)
    except (PathruleError, click.ClickException) as error:
        echo(error, err=True)
        return waiting
