"""Delivering for one event: read the ledger, select, print, and record what was printed."""

from __future__ import annotations

from pathrule_hooks.clients import event as events
from pathrule_hooks.clients.event import Answer, Carrier, Event
from pathrule_hooks.clients.transcripts import block_fingerprint
from pathrule_hooks.context.continuing import continued
from pathrule_hooks.context.tasks import hook_budget, make_task
from pathrule_hooks.fast.fingerprints import fingerprint
from pathrule_hooks.fast.frozen import Frozen
from pathrule_hooks.hook.looking import glance_for, is_outdated
from pathrule_hooks.hook.relay import Relay
from pathrule_hooks.index.fresh import open_promptly, with_index
from pathrule_hooks.index.reader import Index
from pathrule_hooks.index.scan import Scan
from pathrule_hooks.knowledge.workspace import places_of, relative_to, root_for
from pathrule_hooks.ledger.credit import credit
from pathrule_hooks.ledger.ledger import Ledger
from pathrule_hooks.ledger.opening import OpenLedger
from pathrule_hooks.ledger.reconcile import reconcile
from pathrule_hooks.ledger.state import Delivery
from pathrule_hooks.ledger.store import SessionStore
from pathrule_hooks.selection.block import render
from pathrule_hooks.selection.model import (
    FRESH,
    MORE,
    PROMPT,
    REFILL,
    START,
    TOOL,
    AgentIR,
    Carryover,
    Task,
)
from pathrule_hooks.selection.select import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from pathrule_hooks.clients.client import Client
    from pathrule_hooks.selection.model import Marks

TURNED_OFF = "a config.toml says `enabled = false`"
_TELLING_EVENTS = (events.SESSION_START, events.PROMPT)


class _Outdated(Exception):
    """The index lacks a file that the prompt leads to, or has an old text that would be sent."""


class Look(Frozen):
    """The checkout that governs an event, and its files."""

    root: str
    scan: Scan
    # False at a first touch in another worktree.
    is_home: bool


class Courier:
    def __init__(
        self,
        client: Client,
        event: Event,
        carrier: Carrier,
        store: SessionStore,
        say: Callable[[Answer], None],
    ) -> None:
        self._client = client
        self._event = event
        self._store = store
        self._say = say
        self._occasion = _occasion_of(event)
        self._relay = Relay(event, carrier, store, self._occasion)
        self._size = carrier.output_bytes or client.output_bytes
        self._call = client.read_call(event) if self._occasion == TOOL else None
        self._touched = self._call.touched_paths() if self._call else []
        self._has_looked = False
        self._start = store.start() or event.start or event.cwd

    @property
    def touched(self) -> list[str]:
        return self._touched

    def deliver(self, root: str) -> str:
        """Returns the reason when there was nothing to say."""
        event, store = self._event, self._store
        if self._relay.is_needless():
            return "another hook has answered this event"
        look = self._look(root, self._touched, event.agent)
        scan, governing = look.scan, look.root

        def work(index: Index) -> str:
            if not index.enabled:
                return TURNED_OFF
            opening = OpenLedger(store, event.agent, seconds=self._relay.patience)
            with opening as ledger:
                if not (opening.may_save or self._relay.is_first_registered):
                    return "the first hook answers this event"
                if self._relay.is_further(ledger):
                    return self._carry_on(root, index, ledger)
                if event.name == events.SUBAGENT_START and not ledger.is_new:
                    return "this subagent has started before"
                task = self._task(index, scan, governing, ledger)
                reconcile(ledger, self._client, event, store)
                self._credit(index, governing, ledger)
                task = continued(task, event.prompt, index, ledger, is_home=look.is_home)
                return self._answer(task, root, scan, index, ledger)

        # Each of the two causes comes up once at most.
        while True:
            try:
                silence = with_index(scan, open_promptly, work)
            except _Outdated:
                continue
            scan.look_later()
            return silence

    def _look(self, root: str, touched: list[str], slot: str) -> Look:
        """Knowledge comes from the worktree that the agent works in, which need not be its cwd."""
        event, store = self._event, self._store
        before = root_for(store.worktree(slot) or root, root)
        governing = root_for(touched[0], before) if touched else before
        if governing != before:
            store.set_worktree(slot, "" if governing == root else governing)
        scan = Scan(governing, glance_for(event, governing))
        scan.survey_aside(again=self._occasion == START and self._relay.is_first_registered)
        scan.look_near([at for path in [event.cwd, *touched] for at in places_of(governing, path)])
        return Look(governing, scan, governing == before)

    def _task(self, index: Index, scan: Scan, root: str, ledger: Ledger) -> Task:
        event, is_prompt = self._event, self._occasion == PROMPT
        task = make_task(
            index,
            self._occasion,
            root,
            event.cwd,
            prompt=event.prompt,
            expansion=self._client.expansion(event, self._start) if is_prompt else "",
            touched=self._touched,
            recent=() if event.source == "clear" else ledger.state.recent_paths,
            loader=self._client.loader(self._start) if is_prompt else None,
        )
        # Which paths a prompt names is known only with an index at hand.
        named = [focus.path for focus in task.focus if focus.origin == FRESH] if is_prompt else []
        if named and not self._has_looked and scan.look_near(named):
            self._has_looked = True
            raise _Outdated
        # A subagent's prompt is another agent's words.
        return task.replace(is_lesson=False) if event.agent else task

    def _credit(self, index: Index, root: str, ledger: Ledger) -> None:
        tokens = credit(ledger, index, self._client, self._event, self._call, self._start)
        self._log_loaded(root, tokens, workspace=root)

    def _log_loaded(self, root: str, tokens: dict[str, int], **where: str) -> None:
        if tokens:
            self._log(loaded=[[_shown(root, file), n] for file, n in tokens.items()], **where)

    def _answer(self, task: Task, root: str, scan: Scan, index: Index, ledger: Ledger) -> str:
        event, outputs = self._event, self._relay.outputs_after_the_first()
        # After a start, the first prompt's hooks are still to come.
        has_more = outputs > 0 or (self._occasion == START and self._relay.has_others)
        budget = hook_budget(index, task, self._size, has_more_outputs=has_more)
        selection = select(index, task, ledger.delivered(), budget)
        if is_outdated(scan, index, task, selection):
            raise _Outdated
        self._relay.prepare(index, ledger, selection)
        if self._occasion == START and self._is_left_to_the_prompt(render(selection), ledger):
            return "the first prompt delivers this"
        notice = ""
        if not event.agent and (event.name in _TELLING_EVENTS or not index.is_current):
            from pathrule_hooks.hook.notices import new_notices

            notice = new_notices(scan, index, ledger)
        self._send(selection, notice, root, index, ledger)
        if task.look_for_changes and selection.is_settled:
            ledger.settle(index.signature)
        ledger.conclude(root, task, selection, fingerprint(event.prompt))
        self._relay.hand_over(ledger, selection, outputs)
        return self._why_silent(selection, ledger) if selection.is_empty else ""

    def _is_left_to_the_prompt(self, block: str, ledger: Ledger) -> bool:
        """A client may drop a start's text that it has seen before. A prompt's gets through."""
        return not self._client.keeps_start or ledger.has_block(block_fingerprint(block))

    def _carry_on(self, root: str, index: Index, ledger: Ledger) -> str:
        """Print the rules that an earlier hook of this event had no room for."""
        handover = ledger.state.handover
        earlier = Carryover(waiting_rules=handover.rules, rule_room=handover.rule_room)
        task = Task(MORE, (), earlier=earlier, look_for_changes=False)
        outputs = max(handover.outputs_left - 1, 0)
        budget = hook_budget(index, task, self._size, has_more_outputs=outputs > 0)
        selection = select(index, task, ledger.delivered(), budget) if handover.rules else AgentIR()
        self._send(selection, "", root, index, ledger)
        self._relay.hand_over(ledger, selection, outputs)
        return "" if selection.parts else "another hook has answered this event"

    def _send(
        self, selection: AgentIR, notice: str, root: str, index: Index, ledger: Ledger
    ) -> None:
        block = render(selection)
        self._say(Answer(block, notice))
        if block:
            self._record(block, selection.marks(), ledger)
        self._log_selection(selection, index.total_tokens, ledger, workspace=root)

    def _record(self, block: str, marks: Marks, ledger: Ledger) -> None:
        turn = "" if self._occasion in (START, REFILL) else self._event.turn
        is_pending = self._occasion == PROMPT and self._client.drops_unanswered and bool(turn)
        ledger.record(Delivery(block_fingerprint(block), turn, not is_pending, False, marks))

    def _log_selection(self, selection: AgentIR, total: int, ledger: Ledger, **where: str) -> None:
        if not selection.is_empty:
            items = [[part.key, part.form, part.tokens] for part in selection.parts]
            self._log(tokens=selection.tokens, everything=total, items=items, **where)
        held = {
            key: n for key, n in selection.held_back.items() if key not in ledger.state.held_back
        }
        if held:
            ledger.note_held_back(held)
            self._log(held_back=list(held.items()), **where)

    def _log(self, **facts: object) -> None:
        event = self._event
        self._store.log(
            {"event": event.name, "agent": event.agent, "client": self._client.name} | facts
        )

    def _why_silent(self, selection: AgentIR, ledger: Ledger) -> str:
        if selection.carryover.in_use or ledger.state.deliveries:
            return "this session already has all that applies"
        if self._occasion == PROMPT:
            return "nothing applies to this prompt; `pathrule explain PROMPT` shows why"
        return "nothing applies to these paths"


def _shown(root: str, file: str) -> str:
    return (relative_to(root, file) or file).encode("utf-8", "replace").decode()


def _occasion_of(event: Event) -> str:
    if event.name == events.PROMPT:
        return PROMPT
    if event.name == events.SUBAGENT_START or event.source == "compact":
        return REFILL
    if event.name == events.AFTER_TOOL_BATCH:
        return MORE
    return START if event.name == events.SESSION_START else TOOL
