import time
from itertools import groupby

import click

from pathrule_hooks.clients.registry import title_of
from pathrule_hooks.commands.common import json_option, print_json, print_table
from pathrule_hooks.commands.terminal import echo, echo_styled, echo_wrapped
from pathrule_hooks.plurals import counted
from pathrule_hooks.reports.history import Event
from pathrule_hooks.reports.history_words import loss_in_words, moment_of, use_in_words
from pathrule_hooks.reports.sessions import (
    Summary,
    events_of,
    find_session,
    recorded_sessions,
    summarize,
)
from pathrule_hooks.selection.model import Form

_SESSIONS_LISTED = 20
_NAME_COLUMN = 25


@click.command("session")
@click.argument("identifier", metavar="[ID]", required=False)
@click.option("--list", "listing", is_flag=True, help="List recent sessions.")
@json_option
def command(identifier: str | None, listing: bool, as_json: bool) -> None:
    """Show what a session's client loaded, and what Pathrule added.

    Without an ID, or the start of one, it is the session that runs this command, or else the
    latest one in this workspace.
    """
    if listing:
        stores = recorded_sessions()[:_SESSIONS_LISTED]
        summaries = [summarize(store, events_of(store)) for store in stores]
        if as_json:
            print_json(summaries)
        else:
            rows = ((s.session, s.client, s.tokens, s.folder) for s in summaries)
            print_table(("Session", "Client", "Tokens", "Folder"), rows)
        return
    store = find_session(identifier)
    events = events_of(store)
    summary = summarize(store, events)
    if as_json:
        print_json({**vars(summary), "events": [event.stored for event in events]})
        return
    echo_wrapped(f"Session {summary.session} ({title_of(summary.client)}) in {summary.folder}")
    echo(f"\n  {'What':15}  Tokens  Item or file")
    for moment, together in groupby(events, _moment):
        echo_styled(moment, bold=True)
        for event in together:
            _print_event(event)
    _print_totals(summary)
    if any(event.label for event in events):
        for root, tokens in summary.tokens_by_workspace.items():
            echo(f"  {tokens:,} added for {root}")
    _print_repeats(summary)


def _moment(event: Event) -> str:
    clock = time.strftime("%b %d %H:%M:%S", time.localtime(event.time))
    agent = f", in subagent {event.agent[-6:]}" if event.agent else ""
    return f"{moment_of(event).heading}{agent} ({clock})"


def _print_event(event: Event) -> None:
    if cause := loss_in_words(event):
        echo_wrapped(f"Earlier text was lost, and can be sent again: {cause}.", indent=2)
    for use in sorted(event.uses, key=lambda use: use.form != Form.WHOLE):
        echo(
            f"  {use_in_words(use):15}  {use.tokens:6,}  {event.shown_name(use)}",
            hanging=_NAME_COLUMN,
        )


def _print_totals(summary: Summary) -> None:
    loaded = counted(summary.tokens_loaded_by_client, "token")
    echo(f"\nThe client loaded {loaded} of instruction files by itself.")
    echo_wrapped(
        f"Pathrule added {summary.tokens:,}, and left out {summary.tokens_held_back:,} "
        "that the model already had."
    )


def _print_repeats(summary: Summary) -> None:
    if summary.repeated:
        echo("\nThis reached the model twice. Pathrule sent it, and then the client loaded it:")
    for file, tokens in summary.repeated.items():
        echo(f"  {file} ({counted(tokens, 'token')})")
