import click

from pathrule_hooks.commands.common import json_option, print_json, use_index
from pathrule_hooks.commands.terminal import echo, echo_labelled
from pathrule_hooks.reports.search import search
from pathrule_hooks.workspace.roots import require_root


@click.command("search")
@click.argument("words", nargs=-1, required=True)
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=10,
    metavar="N",
    help="How many to show. Default: 10.",
)
@json_option
def command(words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Search the rules and memories, with the best match first."""
    root = require_root()
    hits, more = use_index(root, lambda index: search(index, root, " ".join(words), limit))
    if as_json:
        print_json(hits)
        return
    for hit in hits:
        place = f"{hit.file}:{hit.line}" if hit.line else hit.file
        echo_labelled(hit.item, f"  {hit.title}", hanging=4, bold=True)
        echo(f"  {place}: {hit.text}", hanging=2)
    if more:
        echo(f"And {more:,} more: raise --limit.")
    if not hits:
        echo("No approved item matches. `pathrule list` shows what there is.")
