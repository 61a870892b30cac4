"""Why something is proposed. It lies beside the proposal and never in it, so it is not approved."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pathrule_hooks import json_text
from pathrule_hooks.authoring import destinations, proposals


@dataclass(frozen=True)
class Evidence:
    # Tells one occasion from another.
    mark: str
    client: str
    day: str
    file: str
    # What the person typed, and what the agent had just said. A client's own note has neither.
    said: str = ""
    after: str = ""


def evidence_for(proposal: Path) -> list[Evidence]:
    file = proposals.evidence_file(proposal)
    try:
        stored = (
            [] if file.is_symlink() or not file.is_file() else json_text.loads(file.read_bytes())
        )
        return [Evidence(**{key: str(value) for key, value in e.items()}) for e in stored]
    except (OSError, ValueError, TypeError, AttributeError):
        return []  # the proposal can be judged without it


def encoded(evidence: Iterable[Evidence]) -> bytes:
    # A note that was reworded is still one occasion.
    distinct = {found.mark if found.said else found.file: found for found in evidence}
    latest_first = sorted(distinct.values(), key=lambda found: found.day, reverse=True)
    return json_text.dumps(latest_first, is_indented=True)


def add_evidence(root: str | None, proposal: Path, more: Iterable[Evidence]) -> None:
    """The caller holds the writers' lock."""
    data = encoded([*evidence_for(proposal), *more])
    destinations.save(root, proposals.evidence_file(proposal), data)
