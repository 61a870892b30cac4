"""One event in a workspace: keep the ledger, then deliver or guard."""

from __future__ import annotations

import os

from pathrule_hooks.clients.event import (
    BEFORE_COMPACT,
    BEFORE_TOOL,
    STOP,
    Event,
    envelope,
)
from pathrule_hooks.knowledge.workspace import root_for
from pathrule_hooks.ledger.ledger import OpenLedger
from pathrule_hooks.ledger.reconcile import reconcile
from pathrule_hooks.ledger.store import SessionStore


def run(event: Event, home_root: str, store: SessionStore) -> str:
    """Print the event's answer, or return why there is none."""

    def say(context: str = "", notice: str = "", denial: str = "") -> None:
        _print(envelope(event, context, notice, denial))

    root = root_for(event.cwd, home_root)
    if event.name not in (BEFORE_TOOL, BEFORE_COMPACT, STOP):
        from pathrule_hooks.hook.deliver import deliver

        return deliver(event, root, store, say)
    silence = f"{event.name} only updates the ledger"
    if event.name == BEFORE_TOOL:
        from pathrule_hooks.guard.calls import guard

        silence = guard(event, root, say)
    if os.path.exists(f"{store.folder}/lock"):
        with OpenLedger(store, event.agent, must_save=event.name == BEFORE_COMPACT) as ledger:
            reconcile(ledger, event, store)
    return silence


def _print(text: str) -> None:
    """UTF-8 whatever the locale, and out of the process before anything is recorded."""
    data = f"{text}\n".encode("utf-8", "replace") if text else b""
    while data:
        data = data[os.write(1, data) :]
