"""The start of every hook. It imports little, since most folders have no workspace."""

from __future__ import annotations

import os
import sys

from pathrule_hooks.clients.event import EVENTS, PROMPT, SESSION_START, Carrier, Event, carrier_in
from pathrule_hooks.clients.registry import client_for
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.fast import json
from pathrule_hooks.knowledge.workspace import find_root
from pathrule_hooks.ledger.store import SessionStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn

    from pathrule_hooks.clients.client import Client

MAX_PAYLOAD_BYTES = 32 * 1024 * 1024


class _NoPayload(PathruleError):
    """No client sent this, so there is nobody to answer."""


def main(event_name: str) -> NoReturn:
    """Serve one event and exit 0 whatever happens, since any other code can block the person."""
    arguments = sys.argv[1:]
    client = arguments[-1] if arguments[-2:-1] == ["--client"] else None
    try:
        serve(client, event_name, dry_run="--dry-run" in arguments, options=arguments)
    finally:
        # Output is unbuffered, and an orderly shutdown would cost a tenth of the run.
        os._exit(0)


def serve(
    client_name: str | None,
    event_name: str = "",
    *,
    dry_run: bool = False,
    options: Sequence[str] = (),
) -> str:
    """Answer the payload on standard input. Returns the reason when there was nothing to say."""
    try:
        if is_disabled():
            sys.stdin.buffer.read(MAX_PAYLOAD_BYTES)
            return "PATHRULE_DISABLE is set"
        payload = {"hook_event_name": event_name} | _read_payload()
        client = client_for(client_name, payload)
        event = client.read_event(payload)
        carrier = client.carrier_for(event, carrier_in(list(options)))
        if carrier is None:
            return f"{client.title} would not pass this hook's answer on"
        return _answer(client, event, carrier, dry_run)
    except Exception as error:
        from pathrule_hooks.hook.faults import report, tell

        report(error)
        if not isinstance(error, _NoPayload) and not carrier_in(list(options)).number:
            tell(client_for(client_name, {}), event_name, error)
        return ""


def is_disabled() -> bool:
    return os.getenv("PATHRULE_DISABLE", "0") not in ("", "0")


def _read_payload() -> json.Json:
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(data) > MAX_PAYLOAD_BYTES:
        raise PathruleError("the payload is larger than 32 MiB", "Split it into smaller calls.")
    try:
        return json.loads(data)
    except ValueError:
        raise _NoPayload(
            "standard input is not a JSON object", "Pipe in a hook payload, such as a sample."
        ) from None


def _answer(client: Client, event: Event, carrier: Carrier, dry_run: bool) -> str:
    if event.name not in EVENTS:
        return f"`{event.name}` is not an event that Pathrule handles"
    store = SessionStore(event.session, read_only=dry_run)
    is_opening = event.name == SESSION_START and event.source != "compact"
    recorded = "" if is_opening else store.start()
    start = recorded or event.start or event.cwd
    root = find_root(start)
    if is_opening:
        from pathrule_hooks.hook.admitting import at_start

        at_start(client, event, store, root, is_new=store.start() != start)
    if not recorded and (root or is_opening):
        store.begin(start)
    # A branch switch can take the whole workspace away, and what it sent must then be withdrawn.
    root = root or (store.last_root() if recorded else None)
    if not (root or store.has_others()) and (event.name == PROMPT or event.cwd != start):
        from pathrule_hooks.hook.admitting import without_workspace

        without_workspace(client, event, store, start)
    if not (root or store.has_others()):
        return f"there is no .pathrule/ at or above {start}"
    from pathrule_hooks.hook.run import run

    return run(client, event, carrier, root or None, store)
