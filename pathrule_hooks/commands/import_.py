import shlex
import sys

import click

from pathrule_hooks.authoring import destinations
from pathrule_hooks.commands.compile import print_compiled
from pathrule_hooks.commands.terminal import echo
from pathrule_hooks.convert import journal, steps
from pathrule_hooks.convert.importer import (
    KEEP_KNOWLEDGE,
    KEEP_SOURCE,
    Importer,
    ImportOutcome,
    ImportState,
)
from pathrule_hooks.plurals import counted
from pathrule_hooks.workspace.roots import require_own_knowledge, require_root

_WARNING = """
--adopt replaces these files. Teammates without Pathrule will lose their rules and \
get only a list of titles, unless you keep running `pathrule compile --full`. To undo it:
  pathrule compile --clean && git checkout HEAD -- {paths} && pathrule import
"""


@click.command("import")
@click.option("--dry-run", is_flag=True, help="Show what would happen, and write nothing.")
@click.option(
    "--adopt",
    is_flag=True,
    help="Also run `pathrule compile`, and replace the original files with what it writes.",
)
@click.option(
    "--keep",
    type=click.Choice([KEEP_SOURCE, KEEP_KNOWLEDGE]),
    help="Which to keep if both changed: the original (source) or its copy (knowledge).",
)
def command(dry_run: bool, adopt: bool, keep: str | None) -> None:
    """Copy other tools' instruction files into .pathrule/.

    Most teams do not need this, since `pathrule init` reads files such as AGENTS.md where they
    are. It is for keeping everything in .pathrule/ from now on.
    """
    root = require_own_knowledge(require_root())
    with destinations.writers_lock():
        if not dry_run and (resumed := steps.finish_compile(root, journal.resume(root))):
            print_compiled(resumed)
        importer = Importer(root, dry_run=dry_run, keep=keep)
        outcomes = importer.run()
        for path, entry in importer.gone.items():
            echo(f"gone      {path}: its items stay in {', '.join(entry['files'])}", hanging=10)
        for outcome in outcomes:
            echo(f"{outcome.state:9} {outcome.source.path}{_detail(outcome)}", hanging=10)
        imported = [
            outcome
            for outcome in outcomes
            if outcome.state not in (ImportState.CONFLICT, ImportState.FAILED)
        ]
        if adopt:
            _adopt(root, imported, dry_run)
    if any(outcome.state == ImportState.CONFLICT for outcome in outcomes):
        echo("Run this again with --keep source (the original wins) or --keep knowledge.")
    if not outcomes:
        echo("No instruction files were found.")
    elif dry_run:
        echo("Nothing was written.")
    elif imported:
        echo("`pathrule check` reports parts that are too large and paths that match nothing.")
    sys.exit(1 if len(imported) < len(outcomes) else 0)


def _detail(outcome: ImportOutcome) -> str:
    """Return what follows a source's path: why it was not imported, or where it went."""
    if outcome.detail or not outcome.files:
        return f": {outcome.detail}"
    first, *others = outcome.files
    return f" -> {first} and {counted(len(others), 'more part')}" if others else f" -> {first}"


def _adopt(root: str, imported: list[ImportOutcome], dry_run: bool) -> None:
    """Say which sources compiled output can replace, and then replace them."""
    adoptions = steps.plan_adoptions(root, imported, dry_run=dry_run)
    possible = [adoption for adoption in adoptions if not adoption.obstacle]
    if possible:
        paths = shlex.join(file.path for adoption in possible for file in adoption.files)
        echo(_WARNING.format(paths=paths))
    for adoption in adoptions:
        path = adoption.source.path
        if adoption.obstacle:
            echo(f"kept      {path}: {adoption.obstacle}", hanging=10)
            continue
        echo(f"adopted   {path}")
        for pointer in adoption.pointers:
            echo(f"adopted   {pointer.path}: it only led to {path}", hanging=10)
    if possible and not dry_run and (compiled := steps.run_adoptions(root, possible)):
        print_compiled(compiled)
