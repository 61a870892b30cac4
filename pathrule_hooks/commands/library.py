import click

from pathrule_hooks.commands.common import (
    for_each,
    json_option,
    print_json,
    print_problems,
    print_table,
)
from pathrule_hooks.commands.terminal import echo, echo_verbatim
from pathrule_hooks.convert.compiler import out_of_date
from pathrule_hooks.knowledge.problems import shown_path
from pathrule_hooks.libraries import operations
from pathrule_hooks.libraries.copies import copies_in
from pathrule_hooks.libraries.operations import Difference, LibraryOutcome
from pathrule_hooks.plurals import counted
from pathrule_hooks.reports.listing import LibraryRow, library_row
from pathrule_hooks.workspace.roots import require_root

_SHORT_COMMIT = 10
_NO_LIBRARY = "There is no library here. Add one with `pathrule library add NAME URL`."
_force_option = click.option(
    "--force", is_flag=True, help="Discard any edits that were made to the copy."
)


@click.group("library")
def command() -> None:
    """Use another git repo's rules and memories in this one."""


@command.command("add")
@click.argument("name")
@click.argument("url")
@click.option("--ref", default="", metavar="REF", help="The branch, tag or commit to use.")
def add(name: str, url: str, ref: str) -> None:
    """Copy a repo's items into .pathrule/libraries/NAME/."""
    root = require_root()
    outcome = operations.add(root, name, url, ref)
    items, commit = counted(len(outcome.after.files), "item"), outcome.after.commit
    echo(f"Added {name} at {commit[:_SHORT_COMMIT]}: {items}.")
    _print_changes([d for d in outcome.differences if d.item.strict or d.replaced_by], outcome)
    echo(f"Commit {shown_path(root, str(outcome.copy.folder))}/ to share it.")
    print_problems(out_of_date(root))


@command.command("update")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--ref", metavar="REF", help="Use this branch, tag or commit from now on.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
@_force_option
def update(names: tuple[str, ...], ref: str | None, dry_run: bool, force: bool) -> None:
    """Fetch libraries again, and show what changed.

    With no NAME, it fetches all of them.
    """
    if ref is not None and len(names) != 1:
        raise click.UsageError("--ref needs exactly one NAME.")
    root = require_root()

    def update_one(name: str) -> None:
        outcome = operations.update(root, name, ref, force=force, dry_run=dry_run)
        old, new = (outcome.before or outcome.after).commit, outcome.after.commit
        if outcome.before == outcome.after and not outcome.differences:
            echo(f"{name} is up to date at {new[:_SHORT_COMMIT]}.")
        else:
            span = f"from {old[:_SHORT_COMMIT]} to {new[:_SHORT_COMMIT]}"
            changes = counted(len(outcome.differences), "change")
            echo(f"{'Would update' if dry_run else 'Updated'} {name} {span}: {changes}.")
        _print_changes(outcome.differences, outcome)

    chosen = names or [copy.name for copy in copies_in(root)]
    if not chosen:
        echo(_NO_LIBRARY)
    try:
        for_each(chosen, update_one)
    finally:
        print_problems(out_of_date(root))


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show each library, and where it is from."""
    root = require_root()
    names = [copy.name for copy in copies_in(root)]
    rows: list[LibraryRow] = []
    try:
        for_each(names, lambda name: rows.append(library_row(root, name)))
    finally:
        if as_json:
            print_json(rows)
        elif rows:
            headings = ("Name", "URL", "Ref", "Commit", "Items", "Replaced", "Edited")
            print_table(headings, map(_cells, rows))
        elif not names:
            echo(_NO_LIBRARY)


@command.command("remove")
@click.argument("name")
@_force_option
def remove(name: str, force: bool) -> None:
    """Delete a library's copy."""
    root = require_root()
    replacing = operations.remove(root, name, force=force)
    echo(f"Removed {name}.")
    for file in replacing:
        echo(f"{file} stays. It was your own version of one of its items.")
    print_problems(out_of_date(root))


def _cells(row: LibraryRow) -> tuple[object, ...]:
    ref, commit = row.ref or "default", row.commit[:_SHORT_COMMIT]
    return row.name, row.url, ref, commit, row.items, row.replaced, row.edited


def _print_changes(differences: list[Difference], outcome: LibraryOutcome) -> None:
    """Print these differences, and then the outcome's warnings."""
    for difference in differences:
        item = difference.item
        heading = f"  {difference.how} {item.key}: {item.title}"
        if item.strict:
            heading += " (strict)"
        if difference.replaced_by:
            heading += f" (replaced here by {difference.replaced_by})"
        echo_verbatim("\n      ".join([heading, *difference.lines]))
    for warning in outcome.warnings:
        echo(f"warning: {warning}", err=True)
