import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from pathrule_hooks.clients import headless
from pathrule_hooks.clients.settings import Setup
from pathrule_hooks.commands.common import client_option
from pathrule_hooks.commands.terminal import echo, echo_verbatim, progress_bar
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.install.programs import first_on_path, not_on_path, setups_named
from pathrule_hooks.install.registration import installable
from pathrule_hooks.knowledge.problems import Problem
from pathrule_hooks.knowledge.text import one_line
from pathrule_hooks.learning.learner import Learner, open_learner
from pathrule_hooks.learning.proposer import LessonOutcome, LessonResult
from pathrule_hooks.learning.transcripts import Transcript, TranscriptReader
from pathrule_hooks.plurals import counted
from pathrule_hooks.workspace.roots import require_root

_FILES_SHOWN = 5
_CHARACTERS_SHOWN = 200


@click.command("learn")
@client_option(installable(), "The agent to ask. Default: the first that is on PATH.")
@click.option("--model", help="The model that the agent should use.")
@click.option("--again", is_flag=True, help="Also read the sessions that earlier runs have read.")
@click.option("--dry-run", is_flag=True, help="Show what would be sent. Send and write nothing.")
def command(names: list[str], model: str | None, again: bool, dry_run: bool) -> None:
    """Propose rules and memories from your past sessions in this repo.

    It reads your agents' own notes, and finds where you corrected them. Those few turns are sent
    to your agent's model, which drafts the proposals. An interrupted run goes on where it stopped.
    """
    setups = setups_named(names)
    client = first_on_path(setups)
    with open_learner(require_root(), dry_run=dry_run, again=again) as learner:
        proposed = _print_results(learner.propose_notes(), dry_run)
        learner.read_transcripts(_progress)
        _print_reading(learner.reading)
        if dry_run:
            _print_requests(learner)
            return
        if client:
            proposed += _ask(learner, setups[client], model)
        else:
            _print_corrections(learner, setups)
        left = len(learner.open_corrections())
    if proposed:
        echo(f"{counted(proposed, 'new proposal')}: run `pathrule review`.")
    else:
        echo("No new proposals.")
    if left and client:
        echo(f"{counted(left, 'correction')} left: run it again.")
        sys.exit(1)


def _ask(learner: Learner, setup: Setup, model: str | None) -> int:
    """Have the client draft items from each batch, and return the number of new proposals."""
    proposed, batches = 0, learner.batches()
    for number, batch in enumerate(batches, 1):
        echo(f"Asking {setup.PROGRAM}: {number} of {len(batches)}", err=True)
        answer = headless.ask(setup, learner.request_for(batch), model)
        proposed += _print_results(learner.propose_from_answer(answer, batch), dry_run=False)
    return proposed


def _print_requests(learner: Learner) -> None:
    batches = learner.batches()
    for number, batch in enumerate(batches, 1):
        note = ", which would also list the earlier ones' drafts as `known`" if number > 1 else ""
        echo(f"\nRequest {number} of {len(batches)}{note}:\n")
        echo_verbatim(learner.request_for(batch))
    echo("Nothing was sent or written.")


def _print_corrections(learner: Learner, setups: dict[str, Setup]) -> None:
    """List the corrections that were found, when there is no client to draft items from them."""
    remarks = [remark for batch in learner.batches() for remark in batch]
    for remark in remarks:
        times = f" ({len(remark)} times)" if len(remark) > 1 else ""
        echo(f"  {remark[-1].day}{times}  {one_line(remark[-1].said)[:_CHARACTERS_SHOWN]}")
    if remarks:
        echo(
            f"Nothing was drafted from these, because {not_on_path(setups)}. "
            "Install it and run this again, or write them down with `pathrule add`."
        )


def _print_results(
    results: Iterable[LessonOutcome | Problem | PathruleError], dry_run: bool
) -> int:
    """Print each result as it comes, and return the number of new proposals."""
    proposed = 0
    for result in results:
        if isinstance(result, Problem):
            echo(result, err=True)
        elif isinstance(result, PathruleError):
            echo(f"Not used: {result}", err=True)
        else:
            is_new = result.result == LessonResult.PROPOSED
            label = "Would propose" if is_new and dry_run else result.result.capitalize()
            echo(f"{label}: {result.item.key} ({result.item.title})")
            if is_new:
                proposed += 1
    return proposed


def _print_reading(reading: TranscriptReader) -> None:
    transcripts = counted(reading.read, "new or changed transcript")
    echo(f"Read {transcripts}, and found {counted(len(reading.corrections), 'correction')}.")
    _print_files("Skipped {}, damaged or in an unknown format:", reading.skipped)
    _print_files("Skipped damaged or oversized lines in {}:", reading.read_in_part)


def _print_files(heading: str, files: Sequence[Path]) -> None:
    """Name the first few transcripts, under a heading whose `{}` stands for their number."""
    if files:
        echo(heading.format(counted(len(files), "transcript")))
    for file in files[:_FILES_SHOWN]:
        echo_verbatim(f"  {file}")
    if len(files) > _FILES_SHOWN:
        echo("  …")


def _progress(transcripts: list[Transcript]) -> Iterable[Transcript]:
    if transcripts and not sys.stderr.isatty():
        echo(f"Looking through {counted(len(transcripts), 'transcript')}", err=True)
    return progress_bar(transcripts, "Reading transcripts")
