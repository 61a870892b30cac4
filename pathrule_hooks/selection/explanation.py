"""Why each item went whole, by title or not at all."""

from collections import defaultdict
from dataclasses import dataclass

from pathrule_hooks.kinds import FINDING, SKILL
from pathrule_hooks.selection import ranking
from pathrule_hooks.selection.delivered import Delivered
from pathrule_hooks.selection.model import (
    AgentIR,
    Budget,
    Entry,
    Form,
    Knowledge,
    Part,
    Query,
    Task,
)
from pathrule_hooks.selection.packing import is_too_large
from pathrule_hooks.selection.shortlist import Shortlist
from pathrule_hooks.selection.verdicts import Verdict, price

LEFT_OUT = "not sent"
# The values of `Reason.sent`, from the most text to the least.
FORMS = (Form.WHOLE, Form.PARTIAL, Form.TITLE, Form.POINTER, Form.RECALL, LEFT_OUT)


@dataclass(frozen=True)
class Reason:
    item: str
    sent: str
    score: float
    tokens: int
    why: str
    # The prompt's words that it has, the weightiest first, and the sections that went.
    words: tuple[str, ...] = ()
    sections: tuple[str, ...] = ()
    # The actions that call for it.
    when: tuple[str, ...] = ()
    # The score that it had to reach to go for matching, and its cosine with the prompt, if known.
    needed: float | None = None
    similarity: float | None = None


def explain(
    knowledge: Knowledge, entries: list[Entry], task: Task, budget: Budget, selection: AgentIR
) -> list[Reason]:
    """Return a reason for each entry: first those in the selection's order, then by score."""
    shortlist = Shortlist(knowledge, task, Delivered())
    scores = ranking.score(knowledge, task.query, task.earlier.topic) | shortlist.scores
    words = _matching_words(knowledge, task.query)
    parts = {p.key: p for p in selection.parts if p.form != Form.POINTER}
    text, ids = task.query.text, [entry.id for entry in entries]
    cosines = knowledge.similarities(text, ids, 1.0) if text else {}
    package_rules = knowledge.entries_by_key(task.package_rules).values()
    cued = knowledge.entries_by_key(task.cued)
    # Where an item deserves to go for several reasons, the last one counts.
    deserving = (
        {entry.id: "a preference of yours" for entry in shortlist.preferences}
        | {
            entry.id: "it is attached to one of these paths, or near it"
            for entry in shortlist.close
        }
        | {entry.id: "matches the prompt" for entry in shortlist.relevant}
        | {entry.id: f"the action matches {task.cued[key]}" for key, entry in cued.items()}
        | {entry.id: "a rule of a package that the prompt names" for entry in package_rules}
        | dict.fromkeys(shortlist.rules, "a rule for these paths")
    )
    reasons = []
    for entry in entries:
        part = parts.get(entry.key)
        verdict = shortlist.verdicts.get(entry.id) or Verdict(
            scores.get(entry.id, 0.0), price(knowledge, entry) * ranking.THRESHOLD
        )
        sent, tokens = (part.form, part.tokens) if part else (LEFT_OUT, 0)
        why = deserving.get(entry.id) or _why_not_whole(
            knowledge, entry, verdict, sent, shortlist, has_prompt=bool(task.query.words)
        )
        if entry.key in selection.held_back and part:
            why += ", without the text that another file has too"
        elif entry.key in selection.held_back:
            why += ", but another file has all its text"
        elif part and part.sections:
            why += ", so the sections that match are sent"
        elif entry.id in deserving and sent != Form.WHOLE:
            is_huge = is_too_large(entry, budget)
            why += (
                ", but it is too large to send at once"
                if is_huge
                else ", but there was no room left"
            )
        sections = _section_names(knowledge, entry, part) if part and part.sections else ()
        cosine = cosines.get(entry.id)
        reasons.append(
            Reason(
                entry.key,
                sent,
                round(verdict.score, 2),
                tokens,
                why,
                words.get(entry.id, ()),
                sections,
                needed=round(verdict.needed, 2),
                similarity=cosine and round(cosine, 2),
            )
        )
    order = {key: position for position, key in enumerate(parts)}
    return sorted(reasons, key=lambda r: (FORMS.index(r.sent), order.get(r.item, 0), -r.score))


def _matching_words(knowledge: Knowledge, query: Query) -> dict[int, tuple[str, ...]]:
    """Return, by id, the prompt's words that each item has, the weightiest first."""
    weights: dict[int, dict[str, float]] = defaultdict(dict)
    for word, spelled in zip(query.words, query.spelled, strict=True):
        for posting in filter(None, map(knowledge.posting, word)):
            for item, weight in zip(posting.numbers, posting.weights, strict=True):
                weights[item][spelled] = weight
            for item in (trigger // ranking.TRIGGERS_PER_ITEM for trigger in posting.triggers):
                if spelled not in weights[item]:
                    weights[item][f"{spelled} (trigger)"] = 0.0
    return {n: tuple(sorted(own, key=own.__getitem__, reverse=True)) for n, own in weights.items()}


def _section_names(knowledge: Knowledge, entry: Entry, part: Part) -> tuple[str, ...]:
    sections = knowledge.sections(entry)
    return tuple(
        f"{section.heading} ({at} of {len(sections)})".lstrip()
        for at, section in enumerate(sections, 1)
        if section.mark in part.sections.values()
    )


def _why_not_whole(
    knowledge: Knowledge,
    entry: Entry,
    verdict: Verdict,
    sent: str,
    shortlist: Shortlist,
    *,
    has_prompt: bool,
) -> str:
    is_match = verdict.score >= price(knowledge, entry) * ranking.THRESHOLD
    if not shortlist.reach.applies(entry):
        return "it is for other paths"
    if entry.kind == FINDING:
        return "a finding is sent only when an agent asks for context"
    if entry.kind == SKILL and sent == Form.TITLE:
        return "a skill is offered by its title, and the agent fetches it"
    if is_match and shortlist.is_premature(entry):
        return "shares words with the prompt, but waits until its paths are named or touched"
    if is_match:
        return "matches the prompt, but others match better"
    if verdict.score >= ranking.TITLE_THRESHOLD:
        return "nearly matches the prompt"
    if verdict.score >= ranking.WEAK_THRESHOLD:
        return "matches the prompt only weakly"
    mismatch = "does not match the prompt" if has_prompt else "nothing calls for it"
    if entry.id in shortlist.reach.covering[entry.kind]:
        return f"applies here, but {mismatch}"
    return f"applies only in a sub-folder, and {mismatch}"
