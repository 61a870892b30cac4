"""How closely each event looks for changed files."""

from __future__ import annotations

from pathrule_hooks.clients.event import PROMPT, SESSION_START, Event
from pathrule_hooks.index.glance import BINDING, EVERYTHING, FOR_A_PROMPT, Glance
from pathrule_hooks.knowledge.sources.homes import workspace_home

_REACH = {SESSION_START: EVERYTHING, PROMPT: FOR_A_PROMPT}


def glance_for(event: Event, root: str) -> Glance:
    return Glance(root, workspace_home, _REACH.get(event.name, BINDING))
