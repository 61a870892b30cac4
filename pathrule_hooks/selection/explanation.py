"""Why each item went whole, by title or not at all."""

from dataclasses import dataclass

from pathrule_hooks.knowledge.kinds import FINDING, SKILL
from pathrule_hooks.selection import ranking
from pathrule_hooks.selection.delivered import Delivered
from pathrule_hooks.selection.model import (
    PARTIAL,
    POINTER,
    TITLE,
    WHOLE,
    AgentIR,
    Budget,
    Entry,
    Knowledge,
    Task,
)
from pathrule_hooks.selection.packing import is_too_large
from pathrule_hooks.selection.shortlist import Shortlist

LEFT_OUT = "not sent"


@dataclass(frozen=True)
class Reason:
    item: str
    sent: str
    score: float
    tokens: int
    why: str


def explain(
    knowledge: Knowledge, entries: list[Entry], task: Task, budget: Budget, selection: AgentIR
) -> list[Reason]:
    shortlist = Shortlist(knowledge, task, Delivered())
    scores = ranking.score(knowledge, task.query, task.earlier.topic)
    parts = {part.key: part for part in selection.parts if part.form != POINTER}
    deserving = (
        dict.fromkeys((e.id for e in shortlist.preferences), "a preference of yours")
        | dict.fromkeys((e.id for e in shortlist.close), "attached at or near a named path")
        | dict.fromkeys((e.id for e in shortlist.relevant), "matches the prompt")
        | {
            e.id: "a rule of a package that the prompt names"
            for e in entries
            if e.key in task.package_rules
        }
        | dict.fromkeys(shortlist.rules, "a rule that covers the focus")
    )
    reasons = []
    for entry in entries:
        part, score = parts.get(entry.key), scores.get(entry.id, 0.0)
        sent = part.form if part else LEFT_OUT
        why = deserving.get(entry.id) or _why_not_whole(entry, score, sent, shortlist)
        if entry.key in selection.held_back:
            why += (
                ", less what another file has said" if part else ", but another file says all of it"
            )
        elif entry.id in deserving and sent != WHOLE:
            is_huge = is_too_large(entry, budget)
            why += ", but is too large for any block" if is_huge else ", but the budget ran out"
        reasons.append(Reason(entry.key, sent, round(score, 2), part.tokens if part else 0, why))
    order = {key: position for position, key in enumerate(parts)}
    forms = (WHOLE, PARTIAL, TITLE, LEFT_OUT)
    return sorted(reasons, key=lambda r: (forms.index(r.sent), order.get(r.item, 0), -r.score))


def _why_not_whole(entry: Entry, score: float, sent: str, shortlist: Shortlist) -> str:
    if not shortlist.reach.applies(entry):
        return "its paths are elsewhere"
    if entry.kind == FINDING:
        return "a finding goes only into requested context"
    if entry.kind == SKILL and sent == TITLE:
        return "a skill is named, and loaded by a read"
    if score >= ranking.THRESHOLD and shortlist.is_premature(entry):
        return "shares words with the prompt, but waits until its paths are named or touched"
    if score >= ranking.THRESHOLD:
        return "matches the prompt, but others match better"
    if score >= ranking.TITLE_THRESHOLD:
        return f"a weak match: whole takes {ranking.THRESHOLD}"
    if entry.id in shortlist.reach.covering[entry.kind]:
        return "covers the focus, but does not match the prompt"
    return "lies below the focus, and does not match the prompt"
