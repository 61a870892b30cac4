import sys

import click

from pathrule_hooks.authoring import adopting, compiling, destinations
from pathrule_hooks.authoring.importing import (
    CONFLICT,
    FAILED,
    KEEP_KNOWLEDGE,
    KEEP_SOURCE,
    UNCHANGED,
    Importer,
    Outcome,
)
from pathrule_hooks.commands import compile as compile_command
from pathrule_hooks.commands.common import counted, printable
from pathrule_hooks.formats.registry import FORMATS, hooked_readers
from pathrule_hooks.knowledge.items import load_all
from pathrule_hooks.knowledge.sources.homes import own_files
from pathrule_hooks.knowledge.workspace import require_root


@click.command("import")
@click.option("--dry-run", is_flag=True, help="Show what would happen, and write nothing.")
@click.option("--adopt", is_flag=True, help="Replace committed sources with compiled output.")
@click.option(
    "--keep",
    type=click.Choice([KEEP_SOURCE, KEEP_KNOWLEDGE]),
    help="The side that wins where both have changed.",
)
def command(dry_run: bool, adopt: bool, keep: str | None) -> None:
    """Turn this repo's instruction files for other tools into knowledge."""
    sys.exit(0 if run(require_root(), dry_run=dry_run, adopt=adopt, keep=keep) else 1)


def run(root: str, *, dry_run: bool, adopt: bool, keep: str | None = None) -> bool:
    """Returns whether every source is now imported."""
    with destinations.writers_lock():
        importer = Importer(root, dry_run=dry_run, keep=keep)
        outcomes = importer.run()
        for path, entry in importer.gone.items():
            click.echo(
                printable(f"gone      {path}: its items stay in {', '.join(entry['files'])}")
            )
        for outcome in outcomes:
            click.echo(printable(f"{outcome.state:9} {outcome.source.path}{_result(outcome)}"))
        imported = [outcome for outcome in outcomes if outcome.state not in (CONFLICT, FAILED)]
        remaining = _adopt(root, imported, dry_run) if adopt else imported
    _warn_of_twice(remaining, adopt)
    if any(outcome.state == CONFLICT for outcome in outcomes):
        click.echo("Settle each conflict with --keep source or --keep knowledge.")
    if imported and not dry_run:
        click.echo(
            "`pathrule check` reports parts that are too large and paths that match nothing."
        )
    if not outcomes or dry_run:
        click.echo("Nothing was written." if outcomes else "No instruction files were found.")
    return len(imported) == len(outcomes)


def _result(outcome: Outcome) -> str:
    if outcome.detail or not outcome.files:
        return f": {outcome.detail}"
    more = f" and {counted(len(outcome.files) - 1, 'more part')}" if outcome.files[1:] else ""
    return f" -> {outcome.files[0]}{more}"


def _adopt(root: str, imported: list[Outcome], dry_run: bool) -> list[Outcome]:
    """Returns the sources that stay."""
    delivered = {item.file for item in load_all(own_files(root))[0] if item.is_approved}
    if dry_run:
        delivered |= {f"{root}/{f}" for o in imported if o.state != UNCHANGED for f in o.files}
    full = compiling.was_full(root)
    obstacles = [(outcome, adopting.obstacle(outcome, delivered)) for outcome in imported]
    for outcome, obstacle in obstacles:
        path = outcome.source.path
        click.echo(f"kept      {path}: {obstacle}" if obstacle else f"adopted   {path}")
        if not obstacle and not dry_run:
            adopting.adopt(outcome)
    names = {outcome.source.format.name for outcome, obstacle in obstacles if not obstacle}
    if names and not dry_run:
        compile_command.run(
            compiling.gather(root, full=full),
            [FORMATS[n] for n in sorted(names)],
        )
    return [outcome for outcome, obstacle in obstacles if obstacle]


def _warn_of_twice(outcomes: list[Outcome], has_adopted: bool) -> None:
    by_readers: dict[str, list[str]] = {}
    all_paths = [outcome.source.path for outcome in outcomes]
    for source in (outcome.source for outcome in outcomes):
        if readers := hooked_readers(source.path, source.format.name, all_paths):
            by_readers.setdefault(readers, []).append(source.path)
    for readers, paths in by_readers.items():
        click.echo(f"With the hooks on, {readers} will load these twice: {', '.join(paths)}")
    if not has_adopted and any("/skills/" not in p for ps in by_readers.values() for p in ps):
        click.echo("`pathrule import --adopt` replaces them with compiled output.")
