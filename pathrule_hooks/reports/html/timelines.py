"""What reached the model in each recent session, step by step."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby, islice

from pathrule_hooks.clients.registry import title_of
from pathrule_hooks.knowledge.item import Item
from pathrule_hooks.ledger.store import SessionStore
from pathrule_hooks.reports.history import HELD_BACK, LOADED, Event, Use
from pathrule_hooks.reports.history_words import loss_in_words, moment_of, use_in_words
from pathrule_hooks.reports.html.names import item_name, series_of
from pathrule_hooks.reports.sessions import Summary, events_of, recorded_sessions, summarize
from pathrule_hooks.workspace.roots import workspace_id

SESSIONS_SHOWN = 12


@dataclass(frozen=True)
class Arrival:
    name: str
    form: str
    # Its colour: "client", "rule" or "other". Empty if nothing reached the model.
    series: str
    tokens: int


@dataclass(frozen=True)
class Step:
    time: float
    occasion: str
    is_subagent: bool
    # How the context lost text at this step, if it did.
    loss: str
    arrivals: list[Arrival]


@dataclass(frozen=True)
class Timeline:
    client: str
    summary: Summary
    steps: list[Step]


def recent_timelines(root: str, items: Mapping[str, Item]) -> list[Timeline]:
    """Return a workspace's latest sessions. Only what is in `items` is named."""
    histories = ((store, _events_in(root, store)) for store in recorded_sessions())
    used = ((store, events) for store, events in histories if any(e.uses for e in events))
    timelines = []
    for store, events in islice(used, SESSIONS_SHOWN):
        summary = summarize(store, events)
        groups = groupby(events, lambda event: (event.time, event.name, event.agent))
        steps = [_step(list(group), items) for _, group in groups]
        timelines.append(Timeline(title_of(summary.client), summary, steps))
    return timelines


def _events_in(root: str, store: SessionStore) -> list[Event]:
    """Return a session's events without those of other workspaces."""
    ours, primary = workspace_id(root), store.last_root() or store.start()
    events = events_of(store)
    places = {event.workspace or primary for event in events}
    inside = {place for place in places if os.path.isdir(place) and workspace_id(place) == ours}
    return [event for event in events if event.loss or (event.workspace or primary) in inside]


def _step(events: list[Event], items: Mapping[str, Item]) -> Step:
    first = events[0]
    return Step(
        time=first.time,
        occasion=moment_of(first).label,
        is_subagent=bool(first.agent),
        loss=next(filter(None, map(loss_in_words, events)), ""),
        arrivals=[_arrival(use, items) for event in events for use in event.uses],
    )


def _arrival(use: Use, items: Mapping[str, Item]) -> Arrival:
    """Describe a use for a page that is shared, so without the names of a user's own files."""
    if use.form == LOADED:
        name = "A file outside the repo" if os.path.isabs(use.key) else use.key
        series = "client"
    else:
        item = items.get(use.key)
        name = item_name(item) if item else "A personal or removed item"
        series = series_of(use.key)
    return Arrival(name, use_in_words(use), "" if use.form == HELD_BACK else series, use.tokens)
