import click

from pathrule_hooks.authoring.approval import Reason
from pathrule_hooks.commands.common import KindChoice, json_option, print_json, print_table
from pathrule_hooks.commands.terminal import echo
from pathrule_hooks.kinds import KINDS, PERSONAL_KINDS
from pathrule_hooks.reports.listing import ItemRow, list_items
from pathrule_hooks.workspace.roots import find_root, require_root

_KIND = KindChoice("pathrule list rules")
_PATHS_SHOWN = 3
_WAITING_NOTES: dict[str, str] = {
    Reason.CHANGE: " change",
    Reason.CONSTRAINT: ", constraint proposed",
}


@click.command("list")
@click.argument("word", type=_KIND, required=False, metavar="[KIND]")
@click.option(
    "--kind",
    type=_KIND,
    metavar="KIND",
    help=f"Only one of these kinds: {', '.join(KINDS)}.",
)
@click.option("--waiting", "only_waiting", is_flag=True, help="Only what waits for approval.")
@json_option
def command(word: str | None, kind: str | None, only_waiting: bool, as_json: bool) -> None:
    """List this repo's rules, memories and other items.

    With a KIND, as in `pathrule list rules`, it lists only those.
    """
    if word and kind and word != kind:
        raise click.UsageError("Give one kind at a time.")
    kind = kind or word
    root = find_root(".") if kind in PERSONAL_KINDS or only_waiting else require_root()
    rows, problems = list_items(root)
    waiting = [row for row in rows if row.waiting]
    rows = [row for row in (waiting if only_waiting else rows) if kind in (None, row.kind)]
    if as_json:
        print_json(rows)
    elif rows:
        print_table(("Name", "Status", "Paths", "Title"), map(_cells, rows))
    elif only_waiting:
        echo(f"No {kind} is waiting." if kind else "Nothing is waiting.")
    elif kind:
        echo(f"There is no {kind} yet. Write one with `pathrule add {kind}`.")
    else:
        echo("There are no items yet. Write one with `pathrule add`.")
    if waiting and not as_json:
        echo(f"{len(waiting)} waiting: run `pathrule review`.")
    for problem in problems:
        echo(problem, err=True)


def _cells(row: ItemRow) -> tuple[str, ...]:
    status = row.status + _WAITING_NOTES.get(row.waiting or "", "")
    if row.enforcement == "strict":
        status += ", strict"
    if row.library:
        status += f", from {row.library}"
    paths = ", ".join(row.paths[:_PATHS_SHOWN]) or "/"
    if len(row.paths) > _PATHS_SHOWN:
        paths += ", …"
    title = f"{row.title} ({row.file})" if row.in_place and row.file != row.name else row.title
    return f"{row.kind}/{row.name}", status, paths, title
