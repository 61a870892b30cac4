"""Keeping the ledger true to what the model has, which is not always what was printed."""

from __future__ import annotations

import os

from pathrule_hooks.clients.event import (
    BEFORE_COMPACT,
    CODEX,
    PROMPT,
    SESSION_START,
    STOP,
    SUBAGENT_START,
    TOOL_EVENTS,
    Event,
)
from pathrule_hooks.clients.transcripts import Follower
from pathrule_hooks.ledger.ledger import Delivery, Ledger, read_ledger
from pathrule_hooks.ledger.store import SessionStore, recent_sessions

_SESSIONS_SEARCHED = 200
# What a transcript in an unexpected shape can raise.
_SURPRISES = (OSError, ValueError, TypeError, KeyError, AttributeError, ImportError)


def reconcile(ledger: Ledger, event: Event, store: SessionStore) -> None:
    """Apply what this event and the transcript say about the context."""
    if _empties_context(ledger, event):
        _log(store, event, "forgotten", ledger.drop(lambda _: True))
        ledger.is_inheriting, ledger.promised = False, []
    ledger.is_compacting = event.name == BEFORE_COMPACT or (
        ledger.is_compacting and event.name == SESSION_START and event.source != "compact"
    )
    if event.name == STOP or event.name in TOOL_EVENTS:
        for delivery in ledger.deliveries:
            delivery.is_answered |= delivery.turn == event.turn or not event.turn
    follower = _follower(event, ledger)
    rewound = 0
    try:
        _inherit(ledger, event, store, follower)
        if event.transcript and not event.agent and event.name != BEFORE_COMPACT:
            rewound = _follow(ledger, event, follower)
    except _SURPRISES:
        rewound = ledger.drop(lambda delivery: delivery.is_seen)
        ledger.transcript, follower.is_at_end, follower.answered = {}, False, []
    ledger.is_rewound |= bool(rewound)
    _log(store, event, "rewound", rewound)
    if event.name == PROMPT and event.turn:
        lost = ledger.drop(lambda d: d.turn != event.turn and _never_arrived(d, follower))
        _log(store, event, "dropped", lost)
        for delivery in ledger.deliveries:
            # What a session's start printed must be in the transcript by the end of this turn.
            delivery.turn = delivery.turn or event.turn


def _empties_context(ledger: Ledger, event: Event) -> bool:
    if event.name == SESSION_START:
        # After PreCompact, Codex can start twice (resume, then compact) and keeps both outputs.
        return event.source == "clear" or (event.source == "compact" and not ledger.is_compacting)
    return event.name == BEFORE_COMPACT


def _follow(ledger: Ledger, event: Event, follower: Follower) -> int:
    follower.follow(event.transcript, skip=not ledger.deliveries)
    for delivery in ledger.deliveries:
        # The end of a replaced file was never read, so all that was printed has to prove itself.
        delivery.is_seen |= delivery.block in follower.blocks or follower.is_replaced
        delivery.is_answered |= delivery.turn in follower.answered
    rewound = 0
    if follower.has_branched and any(delivery.is_seen for delivery in ledger.deliveries):
        live = set(follower.live_blocks(event.transcript))
        rewound = ledger.drop(lambda delivery: delivery.is_seen and delivery.block not in live)
    if event.source == "resume":
        follower.tips = []  # it may have resumed at an earlier message
    ledger.transcript = follower.saved()
    return rewound


def _never_arrived(delivery: Delivery, follower: Follower) -> bool:
    """No model ran after it, or the transcript has its whole turn and it is not there."""
    is_missing = follower.is_at_end and delivery.turn in follower.answered and not delivery.is_seen
    return is_missing or not delivery.is_answered


def _inherit(ledger: Ledger, event: Event, store: SessionStore, follower: Follower) -> None:
    is_new = not ledger.exists
    if event.name == SUBAGENT_START and is_new and event.client != CODEX:
        if event.payload.get("agent_type") == "fork":
            ledger.replace_deliveries(read_ledger(store.load("")).deliveries)
        return
    if is_new and (event.source == "fork" or event.name == SUBAGENT_START):
        ledger.is_inheriting = True
    source = follower.inherited_from(event) if ledger.is_inheriting else ""
    if not source:
        return
    own = [delivery for delivery in ledger.deliveries if not delivery.is_seen]
    blocks = [b for b in follower.live_blocks(source) if all(d.block != b for d in own)]
    ledger.replace_deliveries(_find_deliveries(blocks, store) + own)
    # A parent's transcript stands in only until the fork's own can confirm it.
    ledger.is_inheriting = not os.path.isfile(event.transcript)


def _find_deliveries(blocks: list[str], store: SessionStore) -> list[Delivery]:
    """What each block held, from the ledger that recorded it."""
    found: dict[str, Delivery] = {}
    wanted = set(blocks)
    for other in [store, *recent_sessions()[:_SESSIONS_SEARCHED]]:
        if wanted <= found.keys():
            break
        for saved in other.load_all():
            found |= {d.block: d for d in read_ledger(saved).deliveries if d.block in wanted}
    return [
        Delivery(block, "", True, True, found[block].marks) for block in blocks if block in found
    ]


def _follower(event: Event, ledger: Ledger) -> Follower:
    if event.client == CODEX:
        from pathrule_hooks.clients.codex_transcript import CodexFollower

        return CodexFollower(ledger.transcript)
    from pathrule_hooks.clients.claude_code_transcript import ClaudeCodeFollower

    return ClaudeCodeFollower(ledger.transcript)


def _log(store: SessionStore, event: Event, what: str, blocks: int) -> None:
    if blocks:
        store.log({"event": event.name, "agent": event.agent, "lost": what, "blocks": blocks})
