"""One event in a workspace: keep the ledger, then deliver or guard."""

from __future__ import annotations

import os

from pathrule_hooks.clients.event import (
    BEFORE_COMPACT,
    BEFORE_TOOL,
    PROMPT,
    STOP,
    Answer,
    Carrier,
    Event,
)
from pathrule_hooks.hook import output
from pathrule_hooks.knowledge.workspace import root_for, strangers
from pathrule_hooks.ledger.opening import OpenLedger
from pathrule_hooks.ledger.reconcile import reconcile
from pathrule_hooks.ledger.store import SessionStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.clients.client import Client
    from pathrule_hooks.knowledge.places import Places

_PROMPT_READ = 2000


def run(
    client: Client, event: Event, carrier: Carrier, home_root: str | None, store: SessionStore
) -> str:
    """Print the event's answer, or return why there is none."""

    def say(answer: Answer) -> None:
        output.say(client, event, answer)

    def places_near(paths: list[str]) -> Places | None:
        return _places(client, event, store, home_root, paths)

    root = root_for(event.cwd, home_root) if home_root else ""
    if event.name not in (BEFORE_TOOL, BEFORE_COMPACT, STOP):
        from pathrule_hooks.hook.deliver import Courier

        courier = Courier(client, event, carrier, store, say)
        places = places_near(courier.touched or _paths_out_of_reach(event))
        if places is None:
            return courier.deliver(root)
        from pathrule_hooks.hook.rounds import Rounds

        return Rounds(client, event, carrier, store, say).deliver_from(places)
    silence = f"{event.name} only updates the ledger"
    if event.name == BEFORE_TOOL:
        from pathrule_hooks.guard.calls import guard

        base = root or store.start() or event.cwd
        answer = guard(client.read_call(event), base, places_near, is_counted=not store.read_only)
        say(answer)
        is_silent = not (answer.context or answer.notice or answer.denial)
        silence = "the call breaks no constraint" if is_silent else ""
    if os.path.exists(f"{store.folder}/lock"):
        with OpenLedger(store, event.agent, must_save=event.name == BEFORE_COMPACT) as ledger:
            reconcile(ledger, client, event, store)
    return silence


def _places(
    client: Client, event: Event, store: SessionStore, home: str | None, paths: list[str]
) -> Places | None:
    """None for a session with one workspace. The client is asked only if a path is in another."""
    outside = [at for at in (event.cwd, *paths) if not (home and f"{at}/".startswith(f"{home}/"))]
    if event.name == PROMPT and event.cwd != home and event.cwd != store.start():
        outside.append(event.cwd)  # it may have moved to a repo that lies inside
    found, others = strangers(home, outside) if outside else set(), store.others()
    if found.difference(others.below.values(), others.added.values()):
        from pathrule_hooks.hook.admitting import admit_added

        admit_added(client, event, store, home)
    if not store.has_others():
        return None
    from pathrule_hooks.knowledge.places import Places

    return Places(home, store.others().below, store.others().added)


def _paths_out_of_reach(event: Event) -> list[str]:
    """The words of a prompt that may lead out of the working folder."""
    text = event.prompt[:_PROMPT_READ]
    if "/" not in text:
        return []
    words = [word.strip("@`'\"(),") for word in text.split() if "/" in word and "\0" not in word]
    leading = [word for word in words if word.startswith(("/", "../"))]
    return [os.path.normpath(os.path.join(event.cwd, word)) for word in leading]
