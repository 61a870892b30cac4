"""Delivering for one event: read the ledger, select, print, and record what was printed."""

from __future__ import annotations

from pathrule_hooks.clients import event as events
from pathrule_hooks.clients.event import Event
from pathrule_hooks.clients.transcripts import block_fingerprint
from pathrule_hooks.context.tasks import hook_budget, make_task
from pathrule_hooks.fast.fingerprints import fingerprint
from pathrule_hooks.index.fresh import open_promptly, with_index
from pathrule_hooks.index.reader import Index
from pathrule_hooks.knowledge.scan import Scan
from pathrule_hooks.knowledge.workspace import root_for
from pathrule_hooks.ledger.ledger import Delivery, Ledger, OpenLedger
from pathrule_hooks.ledger.reconcile import reconcile
from pathrule_hooks.ledger.store import SessionStore
from pathrule_hooks.selection.block import render
from pathrule_hooks.selection.model import FRESH, PROMPT, REFILL, START, TOOL, AgentIR, Task
from pathrule_hooks.selection.select import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Say = Callable[..., None]

TURNED_OFF = "a config.toml says `enabled = false`"
_PROBLEMS_SHOWN = 3
_RELIED_ON = 60


def deliver(event: Event, root: str, store: SessionStore, say: Say) -> str:
    touched: list[str] = []
    if event.name in events.TOOL_EVENTS:
        from pathrule_hooks.shell.paths import touched_paths

        touched = touched_paths(event)
    # Knowledge comes from the worktree that the agent works in, which need not be its cwd.
    before = root_for(store.worktree(event.agent) or root, root)
    governing = root_for(touched[0], before) if touched else before
    if governing != before:
        store.set_worktree(event.agent, "" if governing == root else governing)
    scan = Scan(governing)

    def work(index: Index) -> str:
        if not index.enabled:
            return TURNED_OFF
        with OpenLedger(store, event.agent) as ledger:
            if event.name == events.SUBAGENT_START and ledger.exists:
                return "this subagent has started before"
            reconcile(ledger, event, store)
            task = _task(event, governing, touched, index, ledger)
            task.sweep = (
                index.is_current and governing == before and ledger.swept != index.signature
            )
            if task.sweep and ledger.deliveries:
                _follow_renames(index, ledger)
            selection = select(index, task, ledger.delivered(), hook_budget(index, task))
            block = render(selection)
            if task.occasion == START and ledger.has_block(block_fingerprint(block)):
                # Claude Code drops a start's text that it has seen before. A prompt's gets through.
                return "the first prompt delivers this"
            say(block, _notice(event, scan, index, ledger))
            ledger.root = root
            _record(event, task, selection, block, index, ledger)
            _log(event, selection, index, store)
        return "" if block else _why_silent(task, selection, ledger)

    return with_index(scan, open_promptly, work)


def _task(event: Event, root: str, touched: list[str], index: Index, ledger: Ledger) -> Task:
    occasion = TOOL
    if event.name == events.PROMPT:
        occasion = PROMPT
    elif event.name == events.SUBAGENT_START or event.source == "compact":
        occasion = REFILL
    elif event.name == events.SESSION_START:
        occasion = START
    if event.source == "clear":
        ledger.recent_paths = []
    task = make_task(
        index,
        occasion,
        root,
        event.cwd,
        prompt=event.prompt,
        touched=touched,
        recent=ledger.recent_paths,
    )
    # Claude Code shows a rewind one turn late, so what that turn relied on is still owed.
    is_new_task = bool(task.query.words) and not ledger.is_rewound
    if is_new_task or (occasion == START and not ledger.is_compacting):
        ledger.relied_on = []
    task.owed, task.promised = ledger.relied_on, ledger.promised
    if task.query.words:
        task.topic = _topic(event.prompt, ledger)
    return task


def _follow_renames(index: Index, ledger: Ledger) -> None:
    """An item that has a new name but its old title is the same item."""
    delivered = ledger.delivered()
    had = delivered.titled | delivered.whole
    gone = had.keys() - index.entries_by_key(had).keys()
    if gone:
        new = {(k.partition("/")[0], title): k for _, k, title in index.titles() if k not in had}
        old = {(key.partition("/")[0], had[key].partition(" ")[2]): key for key in gone}
        ledger.rename({old[same]: new[same] for same in old.keys() & new.keys()})


def _topic(prompt: str, ledger: Ledger) -> dict[str, float]:
    """What a follow-up leans on. A repeated prompt leans on what it leaned on the first time."""
    from pathrule_hooks.index.query import is_follow_up

    is_repeat = ledger.topic.get("prompt") == fingerprint(prompt)
    scores = ledger.topic.get("leaned_on" if is_repeat else "scores")
    if not isinstance(scores, dict) or not is_follow_up(prompt):
        return {}
    return {key: score for key, score in scores.items() if isinstance(score, float)}


def _notice(event: Event, scan: Scan, index: Index, ledger: Ledger) -> str:
    """What the person, not the model, should hear once in a session."""
    if event.agent or event.name not in (events.SESSION_START, events.PROMPT):
        return ""
    problems = [text for text in index.problems if fingerprint(text) not in ledger.told]
    ledger.told = ledger.told + [fingerprint(text) for text in problems]
    lines = problems[:_PROBLEMS_SHOWN]
    if problems[_PROBLEMS_SHOWN:]:
        lines.append(f"{len(problems) - _PROBLEMS_SHOWN} more problems: run `pathrule check`.")
    if "proposals" not in ledger.told and (waiting := scan.count_proposals()):
        ledger.told = [*ledger.told, "proposals"]
        subject = "1 proposal is" if waiting == 1 else f"{waiting} proposals are"
        lines.append(f"{subject} waiting for you: run `pathrule review`.")
    return "\n".join(f"Pathrule: {line}" for line in lines)


def _record(
    event: Event, task: Task, selection: AgentIR, block: str, index: Index, ledger: Ledger
) -> None:
    if block:
        may_be_dropped = task.occasion == PROMPT and event.drops_unanswered and bool(event.turn)
        turn = event.turn if task.occasion in (PROMPT, TOOL) else ""
        ledger.deliveries.append(
            Delivery(block_fingerprint(block), turn, not may_be_dropped, False, selection.marks())
        )
    if task.sweep and selection.is_settled:
        ledger.swept = index.signature
    ledger.is_rewound, ledger.promised = False, selection.promised
    ledger.touch([place.path for place in task.focus if place.origin == FRESH and place.path])
    ledger.relied_on = list(dict.fromkeys(ledger.relied_on + selection.relied_on))[-_RELIED_ON:]
    if task.query.words:
        ledger.topic = {
            "prompt": fingerprint(event.prompt),
            "scores": selection.topic,
            "leaned_on": task.topic,
        }


def _log(event: Event, selection: AgentIR, index: Index, store: SessionStore) -> None:
    if selection.parts:
        store.log(
            {
                "event": event.name,
                "agent": event.agent,
                "client": event.client,
                "tokens": selection.tokens,
                "everything": index.total_tokens,
                "items": [[part.key, part.form, part.tokens] for part in selection.parts],
            }
        )


def _why_silent(task: Task, selection: AgentIR, ledger: Ledger) -> str:
    if selection.relied_on or ledger.deliveries:
        return "this session already has all that applies"
    if task.occasion == PROMPT:
        return "nothing applies to this prompt; `pathrule explain PROMPT` shows why"
    return "nothing applies to these paths"
