"""A ledger's stored form, format 1. Released versions read and write it too, so it stays as it is.

The primary workspace's state lies at the top of the record, and each other's under `others`. A
delivery's items are grouped by form. In a workspace that is not the primary one, its label and a
colon go before each form, and before the key of each rule that overflowed.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeVar

from pathrule_hooks import json_text
from pathrule_hooks.json_text import Json
from pathrule_hooks.kinds import KINDS
from pathrule_hooks.ledger.ledger import (
    PRIMARY,
    Delivery,
    Ledger,
    PendingOverflow,
    Receipt,
    Topic,
    WorkspaceState,
)
from pathrule_hooks.selection.delivered import DeliveredItems, ItemVersion
from pathrule_hooks.selection.model import PassageHashes

VERSION = 1
_FORMS = {"whole", "title", "withdrawn", "passages", "sections", "loaded", "notes"}
_LISTED_SKILL = "listed"
_COUNT_NOTE = "count"
_CAPTURE_NOTE = "capture "
_DELIVERIES_KEPT = 512

Value = TypeVar("Value")
# By form and then by key, one string of fields between spaces.
_StoredItems = dict[str, dict[str, str]]


def encode(ledger: Ledger) -> bytes:
    record = _record(ledger, ledger.workspaces[PRIMARY])
    others = {
        label: _record(Ledger(), state)
        for label, state in ledger.workspaces.items()
        if label != PRIMARY
    }
    if others:
        record["others"] = others
    if ledger.receipt.added:
        record["receipt"] = {"added": ledger.receipt.added, "tokens": ledger.receipt.tokens}
    return json_text.encode(record)


def decode(data: bytes) -> Ledger:
    """Parse a record. A damaged one, or one of another version, gives a new and empty ledger."""
    try:
        return _parse_ledger(json_text.load_object(data))
    except (TypeError, ValueError, AttributeError, OverflowError):
        return Ledger()


def _record(ledger: Ledger, state: WorkspaceState) -> Json:
    overflow = ledger.overflow
    # Earlier releases have none of these keys, and most records need none.
    optional = {
        "recalled": state.recalled,
        "deferred": state.deferred_rules,
        "failed": ledger.failed_jobs,
        "mended": ledger.mended_jobs,
        "prompt_time": ledger.prompt_time,
    }
    return {
        "version": VERSION,
        "root": state.root,
        "deliveries": [_delivery_row(delivery) for delivery in ledger.deliveries],
        "recent_paths": state.recent_paths,
        "relied_on": state.in_use,
        "promised": state.waiting_rules,
        **{key: value for key, value in optional.items() if value},
        "told": state.seen_notices,
        "topic": {
            "prompt": state.topic.prompt_fingerprint,
            "scores": state.topic.scores,
            "leaned_on": state.topic.earlier_scores,
        },
        "transcript": ledger.transcript_position,
        "swept": state.compared_with,
        "is_compacting": ledger.is_compacting,
        "is_inheriting": ledger.is_inheriting,
        "is_rewound": state.is_rewound,
        "has_opening": state.has_start_files,
        "opened": state.opened_files,
        "held_back": state.logged_held_back,
        "unserved": [" ".join(word) for word in state.unranked_words],
        "handover": {
            "event": overflow.event_fingerprint,
            "carriers": overflow.slots,
            "outputs_left": overflow.outputs_left,
            "rules": [_join(label, key) for label, keys in overflow.rules.items() for key in keys],
            "rule_room": overflow.rule_tokens,
        },
    }


def _delivery_row(delivery: Delivery) -> list[object]:
    items = {
        _join(label, form): by_key
        for label, own in delivery.items.items()
        for form, by_key in _stored_items(own).items()
        if by_key
    }
    return [delivery.block_id, delivery.turn, delivery.is_answered, delivery.is_seen, items]


def _stored_items(items: DeliveredItems) -> _StoredItems:
    notes = {}
    if items.counted_unlisted:
        notes[_COUNT_NOTE] = ""
    if items.capture:
        notes[f"{_CAPTURE_NOTE}{items.capture}"] = ""
    return {
        "whole": _stored_versions(items.whole),
        "title": _stored_versions(items.titled),
        "withdrawn": _stored_versions(items.withdrawn),
        "passages": {
            key: " ".join([own.digest, own.family, *own.hashes])
            for key, own in items.passages.items()
        },
        "sections": {
            key: " ".join(map(":".join, own.items())) for key, own in items.sections.items()
        },
        "loaded": dict.fromkeys(items.listed_skills, _LISTED_SKILL)
        | dict.fromkeys(items.client_loaded, ""),
        "notes": notes,
    }


def _stored_versions(versions: Mapping[str, ItemVersion]) -> dict[str, str]:
    return {key: f"{version.digest} {version.title}" for key, version in versions.items()}


def _join(label: str, name: str) -> str:
    return name if label == PRIMARY else f"{label}:{name}"


def _split(stored: str) -> tuple[str, str]:
    """Return the label and the name that `_join` joined. A key may have a colon after its slash."""
    label = stored.partition("/")[0].rpartition(":")[0]
    return label, stored.removeprefix(f"{label}:")


def _parse_ledger(record: Json) -> Ledger:
    if record.get("version") != VERSION:
        raise ValueError("another version wrote it")
    states = {**_field(record, "others", dict), PRIMARY: record}
    return Ledger(
        deliveries=[_parse_delivery(*row) for row in _field(record, "deliveries", list)],
        workspaces={label: _parse_state(state) for label, state in states.items()},
        overflow=_parse_overflow(_field(record, "handover", dict)),
        receipt=_parse_receipt(_field(record, "receipt", dict)),
        transcript_position=_field(record, "transcript", dict),
        prompt_time=_field(record, "prompt_time", float),
        is_compacting=_field(record, "is_compacting", bool),
        is_inheriting=_field(record, "is_inheriting", bool),
        failed_jobs=_field(record, "failed", dict),
        mended_jobs=_list(record, "mended", str),
        is_new=False,
    )


def _parse_state(record: Json) -> WorkspaceState:
    topic = _field(record, "topic", dict)
    return WorkspaceState(
        root=_field(record, "root", str),
        recent_paths=_list(record, "recent_paths", str),
        in_use=_list(record, "relied_on", str),
        waiting_rules=_list(record, "promised", str),
        recalled=_list(record, "recalled", str),
        deferred_rules=_list(record, "deferred", str),
        topic=Topic(
            _field(topic, "prompt", str), _scores(topic, "scores"), _scores(topic, "leaned_on")
        ),
        compared_with=_field(record, "swept", str),
        unranked_words=[tuple(word.split()) for word in _list(record, "unserved", str)],
        is_rewound=_field(record, "is_rewound", bool),
        has_start_files=_field(record, "has_opening", bool),
        opened_files=_list(record, "opened", str),
        logged_held_back=_list(record, "held_back", str),
        seen_notices=_list(record, "told", str),
    )


def _parse_overflow(record: Json) -> PendingOverflow:
    rules: dict[str, list[str]] = {}
    for label, key in map(_split, _list(record, "rules", str)):
        rules.setdefault(label, []).append(key)
    return PendingOverflow(
        event_fingerprint=_field(record, "event", str),
        slots=_list(record, "carriers", int),
        outputs_left=_field(record, "outputs_left", int),
        rules=rules,
        rule_tokens=_field(record, "rule_room", int),
    )


def _parse_receipt(record: Json) -> Receipt:
    added = {key: _checked(what, str) for key, what in _field(record, "added", dict).items()}
    return Receipt(added, _field(record, "tokens", int))


def _parse_delivery(
    block_id: Any, turn: Any, is_answered: Any, is_seen: Any, items: Any
) -> Delivery:
    return Delivery(
        _checked(block_id, str),
        _checked(turn, str),
        _checked(is_answered, bool),
        _checked(is_seen, bool),
        dict(_items_by_label(json_text.encode(items))),
    )


@lru_cache(_DELIVERIES_KEPT)
def _items_by_label(stored: bytes) -> Mapping[str, DeliveredItems]:
    """Parse one delivery's items. The engine reads the same ones at every event of a session."""
    by_label: dict[str, _StoredItems] = defaultdict(lambda: defaultdict(dict))
    for name, by_key in json_text.load_object(stored).items():
        label, form = _split(name)
        if form not in _FORMS:
            raise ValueError(f"{form} is not a form")
        by_label[label][form] = by_key
    return {label: _parse_items(own) for label, own in by_label.items()}


def _parse_items(stored: _StoredItems) -> DeliveredItems:
    loaded, notes = stored["loaded"], stored["notes"]
    captures = [int(note.removeprefix(_CAPTURE_NOTE)) for note in notes if note != _COUNT_NOTE]
    return DeliveredItems(
        whole=_parse_versions(stored["whole"]),
        titled=_parse_versions(stored["title"]),
        withdrawn=_parse_versions(stored["withdrawn"]),
        passages={key: _parse_passages(*text.split()) for key, text in stored["passages"].items()},
        sections={
            key: dict(pair.split(":") for pair in text.split())
            for key, text in stored["sections"].items()
        },
        client_loaded=[name for name, value in loaded.items() if value != _LISTED_SKILL],
        listed_skills=[name for name, value in loaded.items() if value == _LISTED_SKILL],
        counted_unlisted=_COUNT_NOTE in notes,
        capture=max(captures, default=0),
    )


def _parse_versions(stored: dict[str, str]) -> dict[str, ItemVersion]:
    if any(key.partition("/")[0] not in KINDS for key in stored):
        raise ValueError("a key names no kind")
    return {key: ItemVersion(*text.split(" ", 1)) for key, text in stored.items()}


def _parse_passages(digest: str, family: str, *hashes: str) -> PassageHashes:
    return PassageHashes(digest, family, hashes)


def _checked(value: object, expected: type[Value]) -> Value:
    if not isinstance(value, expected):
        raise TypeError(f"expected {expected.__name__}")
    return value


def _field(record: Json, name: str, expected: type[Value]) -> Value:
    """Return a field, or its type's empty value in a record from before the field was added."""
    return _checked(record.get(name, expected()), expected)


def _list(record: Json, name: str, expected: type[Value]) -> list[Value]:
    return [_checked(value, expected) for value in _field(record, name, list)]


def _scores(record: Json, name: str) -> dict[str, float]:
    return {key: float(score) for key, score in _field(record, name, dict).items()}
