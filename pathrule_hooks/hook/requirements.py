"""Keeping a session's record of what is due, telling the model of it, and holding a turn."""

import os
from dataclasses import replace
from functools import cache, partial

from pathrule_hooks.clients.event import CALL_EVENTS, Answer, EventName
from pathrule_hooks.clients.outcome import Status
from pathrule_hooks.guard.calls import listed
from pathrule_hooks.guard.parts import parts_of
from pathrule_hooks.guard.repository import Repository
from pathrule_hooks.guard.rule_files import RulebookCache
from pathrule_hooks.guard.steps import Edits, Gate, steps_by_checkout
from pathrule_hooks.hook import faults
from pathrule_hooks.hook.call_check import count_denial
from pathrule_hooks.hook.session import Session
from pathrule_hooks.kinds import RULE
from pathrule_hooks.knowledge.constraint_types import Before
from pathrule_hooks.knowledge.guarded_rule import ActiveRequirement, GuardedRule
from pathrule_hooks.ledger import due
from pathrule_hooks.ledger.store import DUE
from pathrule_hooks.ledger.transaction import Transaction
from pathrule_hooks.selection.block import escape, wrap

# What does not fit in a reminder is told at the next edit.
_REMINDER_BYTES = 2000
_LINE_LENGTH = 450

# Requirements by their checkout's root and their id.
_ToTell = dict[tuple[str, str], tuple[GuardedRule, ActiveRequirement]]


def follow(session: Session, rulebooks: RulebookCache | None, transaction: Transaction) -> Answer:
    """Apply an event to the record, and return what the model or the person should hear."""
    event, rulebooks = session.event, rulebooks or RulebookCache()
    try:
        if event.name in CALL_EVENTS:
            return _after_call(session, rulebooks, transaction)
        if event.name == EventName.STOP and not event.agent:
            return _at_stop(session, rulebooks, transaction)
        if event.name == EventName.BEFORE_COMPACT or event.source == "compact":
            _forget_reminders(session)
        elif event.name == EventName.PROMPT and not event.agent:
            _at_prompt(session)
    except Exception as error:  # the event's delivery goes on without this
        cause = faults.report(error).removeprefix("pathrule: ").strip()
        return Answer(notice=f"Pathrule: required commands and changes are not tracked: {cause}")
    return Answer()


def _after_call(session: Session, rulebooks: RulebookCache, transaction: Transaction) -> Answer:
    """Record a call's edits and runs at once, since they stand whatever becomes of our answer."""
    call, event = session.call, session.event
    parts = parts_of(call, session.guarded_root, session.load_workspaces)
    if not (any(part.changes for part in parts) or session.store.has_flag(DUE)):
        return Answer()
    checkouts = [
        (checkout, index)
        for checkout in steps_by_checkout(call, parts, cache(Repository))
        if (index := rulebooks.current(checkout.root).index).requirements
    ]
    if not checkouts:
        return Answer()
    # This brings in `regex`, which is slow to import, and most workspaces require nothing.
    from pathrule_hooks.guard.requirements import Checklist

    outcome = session.client.read_outcome(event)
    # One of several commands may have made its edit before another failed.
    may_have_edited = outcome.status is not Status.FAILED or bool(
        call.script and call.script.commands[1:]
    )

    def apply(record: due.DueRecord) -> tuple[_ToTell, list[str]]:
        untold, unchecked = {}, []
        for checkout, index in checkouts:
            checklist = Checklist(checkout.repository, index, record)
            steps = [one for one in checkout.steps if may_have_edited or not isinstance(one, Edits)]
            for name in checklist.record(steps, outcome):
                if event.agent not in record.checkouts[checkout.root][name].told:
                    untold[checkout.root, name] = index.requirements[name]
            unchecked += checklist.unchecked
        return untold, unchecked

    untold, notices = due.update(session.store, apply)
    lines = _first_few({key: _reminder(*one) for key, one in untold.items()})
    if not lines:
        return Answer(notice=listed(notices))
    transaction.defer(partial(_note_told, session, list(lines)))
    if not event.agent:
        needs_stop = any(one.before is Before.STOP for _, one in untold.values())
        notices += _about_missing_hooks(session, needs_stop)
    return Answer(wrap(RULE, escape("\n".join(lines.values()))), listed(notices))


def _reminder(rule: GuardedRule, requirement: ActiveRequirement) -> str:
    when = f"Due {requirement.type.timing(requirement.before)}"
    line = f"{when}: {requirement.demand} ({rule.key}). {requirement.message}".rstrip()
    return line if len(line) <= _LINE_LENGTH else f"{line[:_LINE_LENGTH]}…"


def _first_few(lines: dict[tuple[str, str], str]) -> dict[tuple[str, str], str]:
    kept: dict[tuple[str, str], str] = {}
    size = 0
    for key, line in lines.items():
        size += len(escape(line).encode()) + 1
        if size <= _REMINDER_BYTES or not kept:
            kept[key] = line
    return kept


def _note_told(session: Session, told: list[tuple[str, str]]) -> None:
    with due.updating(session.store) as record:
        for root, name in told:
            if one := record.checkouts.get(root, {}).get(name):
                one.told.append(session.event.agent)


def _forget_reminders(session: Session) -> None:
    with due.updating(session.store) as record:
        for one in record.all():
            one.told = [agent for agent in one.told if agent != session.event.agent]


def _about_missing_hooks(session: Session, needs_stop: bool) -> list[str]:
    """Return a notice if the client's settings lack a hook that a requirement depends on."""
    setup = session.client.setup()
    needed = [*CALL_EVENTS, EventName.STOP] if needs_stop else list(CALL_EVENTS)
    if not (setup and (missing := setup.missing_events(needed))):
        return []
    cause = f"a rule needs the {' and '.join(missing)} hook, which {session.client.title} lacks"
    return [f"{cause}, so it is not enforced in full. Run `pathrule install`."]


def _at_prompt(session: Session) -> None:
    """Make due again what a background command had met, if the prompt says that it failed."""
    if failed := session.client.failed_tasks(session.event):
        with due.updating(session.store) as record:
            for one in record.all():
                if one.task and one.task in failed:
                    one.edits, one.has_failed = one.task_edits | one.edits, True


def _at_stop(session: Session, rulebooks: RulebookCache, transaction: Transaction) -> Answer:
    """Hold the turn for what a strict rule has due, once. After that, tell the person."""
    event, gate, record = session.event, Gate(Before.STOP), due.load(session.store)
    if not any(one.before == Before.STOP for one in record.all()):
        return Answer()
    from pathrule_hooks.guard.requirements import Checklist

    indexes = {
        root: rulebooks.current(root).index for root in record.checkouts if os.path.isdir(root)
    }
    may_hold = record.held_turn != event.turn and not session.client.was_held(event)
    held, told, unchecked = [], [], []
    for root, index in indexes.items():
        checklist = Checklist(Repository(root), index, record)
        violations = checklist.unmet(gate)
        unchecked += checklist.unchecked
        place = "" if root == session.guarded_root else f"in {root}, "
        strict = [one for one in violations if one.rule.is_strict and may_hold]
        held += [place + one.explanation() for one in strict]
        told += [place + replace(one, offence=_ended(one.path)).explanation() for one in violations]
        count_denial(transaction, root, sorted({one.rule.key for one in strict}))

    def save() -> None:
        with due.updating(session.store) as current:
            current.held_turn = event.turn if held else None
            for root, index in () if held else indexes.items():
                Checklist(Repository(root), index, current).close(gate)

    transaction.defer(save)
    if held:
        return Answer(notice=listed(unchecked), hold=listed(held))
    return Answer(notice=listed(told + unchecked))


def _ended(path: str) -> str:
    return f"the turn has ended with something still due for its edit to {path}, which"
