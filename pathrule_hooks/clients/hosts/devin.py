"""Devin, which documents how to deny a call but not how to add context."""

from __future__ import annotations

import os

from pathrule_hooks.clients.event import BEFORE_TOOL, Answer, Event, common_event
from pathrule_hooks.clients.hosts.host import Host
from pathrule_hooks.fast import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.fast.json import Json


class Devin(Host):
    name = "devin"
    title = "Devin"
    served = (BEFORE_TOOL,)

    def read_event(self, payload: Json) -> Event:
        start = os.getenv("DEVIN_PROJECT_DIR", "")
        return common_event({"cwd": start} | payload, start=start)

    def envelope(self, event: Event, answer: Answer) -> str:
        return json.dumps({"decision": "block", "reason": answer.denial}) if answer.denial else ""


HOST = Devin()
