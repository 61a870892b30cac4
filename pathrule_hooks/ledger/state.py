"""What is kept of one context, and its stored form. It holds no prompt text."""

from __future__ import annotations

from pathrule_hooks.fast.frozen import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from pathrule_hooks.fast.json import Json
    from pathrule_hooks.selection.model import Marks

VERSION = 1


class Delivery(Frozen):
    """One printed block."""

    # The fingerprint by which a transcript shows it.
    block: str
    turn: str
    # False while the client may still drop it, as on Esc.
    is_answered: bool
    # Whether the transcript has shown it.
    is_seen: bool
    marks: Marks


class Topic(Frozen):
    """The last prompt that had words, as a follow-up needs it."""

    fingerprint: str = ""
    scores: Mapping[str, float] = {}
    # The scores that it leaned on itself.
    leaned_on: Mapping[str, float] = {}


class State(Frozen):
    root: str = ""
    deliveries: Sequence[Delivery] = ()
    recent_paths: Sequence[str] = ()
    in_use: Sequence[str] = ()
    waiting_rules: Sequence[str] = ()
    # Fingerprints of the notices that the person has seen.
    notices: Sequence[str] = ()
    topic: Topic = Topic()
    # How far the transcript has been read, in the client's own terms.
    transcript: Json = {}
    # The index's signature when edits and withdrawals were last looked for.
    compared_with: str = ""
    is_compacting: bool = False
    is_inheriting: bool = False
    is_rewound: bool = False


def to_stored(state: State) -> Json:
    """The names here are the released format, whatever the fields come to be called."""
    return {
        "version": VERSION,
        "root": state.root,
        "deliveries": [
            [d.block, d.turn, d.is_answered, d.is_seen, d.marks] for d in state.deliveries
        ],
        "recent_paths": list(state.recent_paths),
        "relied_on": list(state.in_use),
        "promised": list(state.waiting_rules),
        "told": list(state.notices),
        "topic": {
            "prompt": state.topic.fingerprint,
            "scores": state.topic.scores,
            "leaned_on": state.topic.leaned_on,
        },
        "transcript": state.transcript,
        "swept": state.compared_with,
        "is_compacting": state.is_compacting,
        "is_inheriting": state.is_inheriting,
        "is_rewound": state.is_rewound,
    }


def from_stored(stored: Json) -> State:
    """Raises TypeError or ValueError for a damaged record, or one of another version."""
    if stored.get("version") != VERSION:
        raise ValueError("version")
    topic = _field(stored, "topic", {})
    return State(
        root=_field(stored, "root", ""),
        deliveries=[
            Delivery(block, turn, is_answered, is_seen, marks)
            for block, turn, is_answered, is_seen, marks in _field(stored, "deliveries", [])
        ],
        recent_paths=_texts(stored, "recent_paths"),
        in_use=_texts(stored, "relied_on"),
        waiting_rules=_texts(stored, "promised"),
        notices=_texts(stored, "told"),
        topic=Topic(
            _field(topic, "prompt", ""), _scores(topic, "scores"), _scores(topic, "leaned_on")
        ),
        transcript=_field(stored, "transcript", {}),
        compared_with=_field(stored, "swept", ""),
        is_compacting=_field(stored, "is_compacting", False),
        is_inheriting=_field(stored, "is_inheriting", False),
        is_rewound=_field(stored, "is_rewound", False),
    )


def _field(stored: Json, name: str, default: object) -> Any:
    value = stored.get(name, default)
    if type(value) is not type(default):
        raise TypeError(name)
    return value


def _texts(stored: Json, name: str) -> list[str]:
    return [text for text in _field(stored, name, []) if isinstance(text, str)]


def _scores(stored: Json, name: str) -> dict[str, float]:
    return {key: n for key, n in _field(stored, name, {}).items() if isinstance(n, float)}
