"""Whether a match is good enough to send. docs/selection.md has the formula.

To miss a short memory can cost a bug, and to send it in vain costs almost nothing. So the shorter
an item is, and the fewer rivals it has, the lower the score that it needs.
"""

from dataclasses import dataclass

from pathrule_hooks.kinds import KIND, Arrival
from pathrule_hooks.selection.model import Entry, Knowledge
from pathrule_hooks.selection.ranking import THRESHOLD, Scores

# An item needs the full threshold once its bytes, times the items that compete, reach this.
_FULL_PRICE_BYTES = 40_000
_PRICE_POWER = 0.25
LOWEST_PRICE = 0.4
# For each part of a prompt, this many of a kind go, if they score this share of that kind's best.
_SENT_PER_KIND, _SHARE_OF_BEST = 3, 0.75


@dataclass(frozen=True)
class Verdict:
    """How one item fares, in the part of the prompt where it fares best."""

    score: float
    needed: float
    # Whether as many better items as may go have been chosen already.
    is_crowded_out: bool = False

    @property
    def passes(self) -> bool:
        return self.score >= self.needed and not self.is_crowded_out


def price(knowledge: Knowledge, entry: Entry) -> float:
    """Return the share of the threshold that an item has to score, from 0.4 to 1."""
    if KIND[entry.kind].arrival != Arrival.ON_MATCH:
        return 1.0
    cost = entry.size * knowledge.rival_count(entry) / _FULL_PRICE_BYTES
    return min(max(float(cost**_PRICE_POWER), LOWEST_PRICE), 1.0)


def judge(knowledge: Knowledge, matches: list[Entry], parts: list[Scores]) -> dict[int, Verdict]:
    """Return each match's verdict, by id. Parts are judged apart, so each topic brings its own."""
    verdicts: dict[int, Verdict] = {}
    for kind in {entry.kind for entry in matches}:
        rivals = [entry for entry in matches if entry.kind == kind]
        for scores in parts:
            for item, verdict in _judge_part(knowledge, rivals, scores).items():
                verdicts[item] = max(verdicts.get(item, verdict), verdict, key=_merit)
    return verdicts


def _judge_part(knowledge: Knowledge, rivals: list[Entry], scores: Scores) -> dict[int, Verdict]:
    ranked = sorted(rivals, key=lambda entry: -scores.get(entry.id, 0.0))
    best = scores.get(ranked[0].id, 0.0)
    verdicts, sent = {}, 0
    for entry in ranked:
        share = price(knowledge, entry)
        needed = share * max(THRESHOLD, share * _SHARE_OF_BEST * best)
        verdict = Verdict(scores.get(entry.id, 0.0), needed, sent == _SENT_PER_KIND)
        verdicts[entry.id] = verdict
        sent += verdict.passes
    return verdicts


def _merit(verdict: Verdict) -> tuple[bool, float]:
    return verdict.passes, verdict.score - verdict.needed
