"""Delivering for one event: read the ledger, select, print, and record what was printed."""

from __future__ import annotations

from pathrule_hooks.clients import event as events
from pathrule_hooks.clients.event import Answer, Event
from pathrule_hooks.clients.transcripts import block_fingerprint
from pathrule_hooks.context.continuing import continued
from pathrule_hooks.context.tasks import hook_budget, make_task
from pathrule_hooks.fast.fingerprints import fingerprint
from pathrule_hooks.index.fresh import open_promptly, with_index
from pathrule_hooks.index.reader import Index
from pathrule_hooks.index.scan import Scan
from pathrule_hooks.knowledge.workspace import root_for
from pathrule_hooks.ledger.ledger import Ledger
from pathrule_hooks.ledger.opening import OpenLedger
from pathrule_hooks.ledger.reconcile import reconcile
from pathrule_hooks.ledger.state import Delivery
from pathrule_hooks.ledger.store import SessionStore
from pathrule_hooks.selection.block import render
from pathrule_hooks.selection.model import PROMPT, REFILL, START, TOOL, AgentIR
from pathrule_hooks.selection.select import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from pathrule_hooks.clients.client import Client

TURNED_OFF = "a config.toml says `enabled = false`"


class Courier:
    def __init__(
        self, client: Client, event: Event, store: SessionStore, say: Callable[[Answer], None]
    ) -> None:
        self._client = client
        self._event = event
        self._store = store
        self._say = say
        self._occasion = _occasion_of(event)
        self._touched = client.read_call(event).touched_paths() if self._occasion == TOOL else []

    def deliver(self, root: str) -> str:
        """Returns the reason when there was nothing to say."""
        event, store = self._event, self._store
        # Knowledge comes from the worktree that the agent works in, which need not be its cwd.
        before = root_for(store.worktree(event.agent) or root, root)
        governing = root_for(self._touched[0], before) if self._touched else before
        if governing != before:
            store.set_worktree(event.agent, "" if governing == root else governing)
        scan = Scan(governing)

        def work(index: Index) -> str:
            if not index.enabled:
                return TURNED_OFF
            with OpenLedger(store, event.agent) as ledger:
                if event.name == events.SUBAGENT_START and not ledger.is_new:
                    return "this subagent has started before"
                reconcile(ledger, self._client, event, store)
                task = make_task(
                    index,
                    self._occasion,
                    governing,
                    event.cwd,
                    prompt=event.prompt,
                    touched=self._touched,
                    recent=ledger.state.recent_paths,
                )
                task = continued(task, event.prompt, index, ledger, is_home=governing == before)
                budget = hook_budget(index, task, self._client.output_bytes)
                selection = select(index, task, ledger.delivered(), budget)
                if not self._send(selection, scan, index, ledger):
                    return "the first prompt delivers this"
                if task.look_for_changes and selection.is_settled:
                    ledger.settle(index.signature)
                ledger.conclude(root, task, selection, fingerprint(event.prompt))
            return "" if selection.parts else self._why_silent(selection, ledger)

        return with_index(scan, open_promptly, work)

    def _send(self, selection: AgentIR, scan: Scan, index: Index, ledger: Ledger) -> bool:
        event, block, notice = self._event, render(selection), ""
        mark = block_fingerprint(block)
        # A client may drop a start's text that it has seen before. A prompt's gets through.
        if self._occasion == START and ledger.has_block(mark):
            return False
        if not event.agent and event.name in (events.SESSION_START, events.PROMPT):
            from pathrule_hooks.hook.notices import new_notices

            notice = new_notices(scan, index, ledger)
        self._say(Answer(block, notice))
        if block:
            turn = event.turn if self._occasion in (PROMPT, TOOL) else ""
            is_pending = self._occasion == PROMPT and self._client.drops_unanswered and bool(turn)
            ledger.record(Delivery(mark, turn, not is_pending, False, selection.marks()))
            self._log(selection, index)
        return True

    def _log(self, selection: AgentIR, index: Index) -> None:
        self._store.log(
            {
                "event": self._event.name,
                "agent": self._event.agent,
                "client": self._client.name,
                "tokens": selection.tokens,
                "everything": index.total_tokens,
                "items": [[part.key, part.form, part.tokens] for part in selection.parts],
            }
        )

    def _why_silent(self, selection: AgentIR, ledger: Ledger) -> str:
        if selection.carryover.in_use or ledger.state.deliveries:
            return "this session already has all that applies"
        if self._occasion == PROMPT:
            return "nothing applies to this prompt; `pathrule explain PROMPT` shows why"
        return "nothing applies to these paths"


def _occasion_of(event: Event) -> str:
    if event.name == events.PROMPT:
        return PROMPT
    if event.name == events.SUBAGENT_START or event.source == "compact":
        return REFILL
    return START if event.name == events.SESSION_START else TOOL
