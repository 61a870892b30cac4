"""One event in a workspace: keep the ledger, then deliver or guard."""

from __future__ import annotations

import os

from pathrule_hooks.clients.event import (
    AFTER_TOOL_BATCH,
    BEFORE_COMPACT,
    BEFORE_TOOL,
    STOP,
    Answer,
    Carrier,
    Event,
)
from pathrule_hooks.hook import output
from pathrule_hooks.hook.looking import glance_for
from pathrule_hooks.knowledge.workspace import root_for
from pathrule_hooks.ledger.opening import OpenLedger
from pathrule_hooks.ledger.reconcile import reconcile
from pathrule_hooks.ledger.store import SessionStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.clients.client import Client


def run(client: Client, event: Event, carrier: Carrier, home_root: str, store: SessionStore) -> str:
    """Print the event's answer, or return why there is none."""

    def say(answer: Answer) -> None:
        output.say(client, event, answer)

    root = root_for(event.cwd, home_root)
    if event.name not in (BEFORE_TOOL, BEFORE_COMPACT, STOP):
        # It starts first, since it may go on in a child while the rest is imported.
        is_likely_needed = not carrier.number and event.name != AFTER_TOOL_BATCH
        glance = glance_for(event, root) if is_likely_needed else None
        from pathrule_hooks.hook.deliver import Courier

        return Courier(client, event, carrier, store, say).deliver(root, glance)
    silence = f"{event.name} only updates the ledger"
    if event.name == BEFORE_TOOL:
        from pathrule_hooks.guard.calls import guard

        answer = guard(client.read_call(event), root, is_counted=not store.read_only)
        say(answer)
        is_silent = not (answer.context or answer.notice or answer.denial)
        silence = "the call breaks no constraint" if is_silent else ""
    if os.path.exists(f"{store.folder}/lock"):
        with OpenLedger(store, event.agent, must_save=event.name == BEFORE_COMPACT) as ledger:
            reconcile(ledger, client, event, store)
    return silence
