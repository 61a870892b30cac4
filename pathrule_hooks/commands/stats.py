from itertools import groupby

import click

from pathrule_hooks.commands.common import json_option, print_json, print_table, use_index
from pathrule_hooks.commands.terminal import echo, echo_styled, echo_wrapped
from pathrule_hooks.knowledge.problems import shown_path
from pathrule_hooks.ledger.usage import KEPT_DAYS
from pathrule_hooks.plurals import counted
from pathrule_hooks.reports.advice import COSTLY, OFTEN_READ, UNUSED, Advice, advise, caveats
from pathrule_hooks.reports.stats import Tally, gather_stats
from pathrule_hooks.workspace.roots import require_root

_COLUMNS = {
    "whole": "Full",
    "partial": "Part",
    "titled": "Title",
    "read": "Read",
    "denied": "Denied",
    "loaded_by_client": "Client",
    "size": "Size",
    "tokens": "Tokens",
}
_LEGEND = """
Full, Part, Title: times that Pathrule sent the text, some of it, or the title.
Read: times that it was fetched by name. Denied: calls or turns that it stopped.
Client: times that the client loaded the file itself, and Pathrule sent nothing.
Size: the tokens in one copy. Tokens: all that Pathrule sent of it.
`pathrule session` also counts the headings and instructions around the items."""
_HEADINGS = {
    COSTLY: "Large, and in every session",
    OFTEN_READ: "Often needed, but sent only as a title",
    UNUSED: "Never used",
}
_ADVICE_SHOWN = 10


@click.command("stats")
@click.option(
    "--days",
    type=click.IntRange(1, 36_500),
    default=KEPT_DAYS,
    metavar="N",
    help=f"How far back to look. Default: {KEPT_DAYS}.",
)
@json_option
def command(days: int, as_json: bool) -> None:
    """Show how often each item is used, and what it costs."""
    root = require_root()
    stats = use_index(root, lambda index: gather_stats(index, root, days))
    advice, notes = advise(stats), caveats(stats)
    if as_json:
        totals = {"days": days, "sessions": stats.sessions, "tokens": stats.tokens}
        items = [_as_json(root, tally) for tally in stats.tallies]
        print_json({**totals, "items": items, "notes": notes, "advice": advice})
        return
    echo_wrapped(
        f"{counted(stats.sessions, 'session')} on this machine in the last {counted(days, 'day')}. "
        f"Pathrule sent {counted(stats.tokens, 'token')} of these items."
    )
    echo("")
    rows = ((t.item.key, *(f"{getattr(t, name):,}" for name in _COLUMNS)) for t in stats.tallies)
    print_table(("Item", *_COLUMNS.values()), rows)
    echo(_LEGEND)
    _print_repeats(stats.tallies)
    if notes or not advice:
        echo("")
        for note in notes or ["Nothing here needs changing."]:
            echo_wrapped(note)
    _print_advice(advice)


def _as_json(root: str, tally: Tally) -> dict[str, object]:
    item = tally.item
    names = {"item": item.key, "kind": item.kind, "name": item.name, "title": item.title}
    fields = (*_COLUMNS, "read_after_title", "held_back", "repeated")
    counts = {name: getattr(tally, name) for name in fields}
    return {**names, "file": shown_path(root, item.file), **counts}


def _print_repeats(tallies: list[Tally]) -> None:
    if repeated := [tally for tally in tallies if tally.repeated]:
        echo_styled("\nSent by Pathrule, and then loaded again by the client", bold=True)
        for tally in repeated:
            echo(f"  {tally.item.key}: {counted(tally.repeated, 'time')}")


def _print_advice(all_advice: list[Advice]) -> None:
    for reason, group in groupby(all_advice, lambda advice: advice.reason):
        alike = list(group)
        echo_styled(f"\n{_HEADINGS[reason]}", bold=True)
        for advice in alike[:_ADVICE_SHOWN]:
            # A command must stay on one line to be copied.
            words, verb, rest = advice.action.partition("pathrule ")
            echo_wrapped(f"{advice.item}: {words}", indent=2, hanging=2)
            if verb:
                echo(f"    {verb}{rest}")
        if len(alike) > _ADVICE_SHOWN:
            echo(f"  And {len(alike) - _ADVICE_SHOWN:,} more, which --json lists.")
