"""What one context (a session or one of its subagents) has been given. It holds no prompt text."""

from __future__ import annotations

from pathrule_hooks.fast.locks import Lock
from pathrule_hooks.ledger.store import SessionStore
from pathrule_hooks.selection.model import Delivered

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from pathrule_hooks.fast.json import Json
    from pathrule_hooks.selection.model import Marks

VERSION = 1
_LOCK_SECONDS = 1.0
_RECENT_PATHS = 12


class Delivery:
    """One printed block."""

    __slots__ = ("block", "is_answered", "is_seen", "marks", "turn")

    def __init__(
        self, block: str, turn: str, is_answered: bool, is_seen: bool, marks: Marks
    ) -> None:
        self.block = block
        self.turn = turn
        # False while the client may still drop it, as on Esc.
        self.is_answered = is_answered
        # Whether the transcript has shown it.
        self.is_seen = is_seen
        self.marks = marks


class Ledger:
    def __init__(self, saved: Json) -> None:
        self.exists = saved.get("version") == VERSION
        self._saved = saved if self.exists else {}
        self.root: str = self._field("root", "")
        self.deliveries = [Delivery(*fields) for fields in self._field("deliveries", [])]
        self.recent_paths: list[str] = self._texts("recent_paths")
        # What the running turn has had whole.
        self.relied_on: list[str] = self._texts("relied_on")
        # Rules that bind but did not fit, and go whole at a later prompt.
        self.promised: list[str] = self._texts("promised")
        # Notices that the person has seen.
        self.told: list[str] = self._texts("told")
        self.topic: Json = self._field("topic", {})
        self.transcript: Json = self._field("transcript", {})
        # The index's signature when edits and withdrawals were last looked for.
        self.swept: str = self._field("swept", "")
        self.is_compacting: bool = self._field("is_compacting", False)
        self.is_inheriting: bool = self._field("is_inheriting", False)
        # Whether a rewind has come to light since the last delivery.
        self.is_rewound: bool = self._field("is_rewound", False)
        self._delivered: Delivered | None = None

    def saved(self) -> Json:
        """Fields are replaced and never changed in place, so this is also a snapshot."""
        fields = {name: value for name, value in vars(self).items() if name[0] != "_"}
        del fields["exists"]
        fields["deliveries"] = [
            [d.block, d.turn, d.is_answered, d.is_seen, d.marks] for d in self.deliveries
        ]
        return {"version": VERSION, **fields}

    def delivered(self) -> Delivered:
        if self._delivered is None:
            self._delivered = Delivered()
            for delivery in self.deliveries:
                self._delivered.add(delivery.marks)
        return self._delivered

    def has_block(self, block: str) -> bool:
        return any(delivery.block == block for delivery in self.deliveries)

    def replace_deliveries(self, deliveries: list[Delivery]) -> None:
        self.deliveries, self._delivered, self.swept = deliveries, None, ""

    def drop(self, is_lost: Callable[[Delivery], bool]) -> int:
        kept = [delivery for delivery in self.deliveries if not is_lost(delivery)]
        lost = len(self.deliveries) - len(kept)
        if lost:
            self.replace_deliveries(kept)
        return lost

    def rename(self, new_keys: dict[str, str]) -> None:
        for delivery in self.deliveries:
            delivery.marks = {
                form: {new_keys.get(key, key): mark for key, mark in marks.items()}
                for form, marks in delivery.marks.items()
            }
        self._delivered = None

    def touch(self, paths: list[str]) -> None:
        self.recent_paths = list(dict.fromkeys(paths + self.recent_paths))[:_RECENT_PATHS]

    def _field(self, name: str, default: object) -> Any:
        value = self._saved.get(name, default)
        if type(value) is not type(default):
            raise TypeError(name)
        return value

    def _texts(self, name: str) -> list[str]:
        return [text for text in self._field(name, []) if isinstance(text, str)]


def read_ledger(saved: Json) -> Ledger:
    """A damaged record reads as an empty one: in doubt, send it again."""
    try:
        ledger = Ledger(saved)
        delivered = ledger.delivered()
        # Joining raises unless every mark is text.
        "".join([*delivered.whole.values(), *delivered.titled.values()])
    except (TypeError, ValueError, AttributeError):
        return Ledger({})
    return ledger


class OpenLedger:
    """Read, select, print and record under one lock. Without the lock, only read."""

    def __init__(self, store: SessionStore, agent: str, *, must_save: bool = False) -> None:
        self._store = store
        self._agent = agent
        self._may_save = must_save
        self._lock = Lock(f"{store.folder}/lock")

    def __enter__(self) -> Ledger:
        try:
            self._may_save |= not self._store.read_only and self._lock.acquire(_LOCK_SECONDS)
        except OSError:
            pass
        self._ledger = read_ledger(self._store.load(self._agent))
        self._before = self._ledger.saved()
        return self._ledger

    def __exit__(self, error_type: object, *_error: object) -> None:
        try:
            after = self._ledger.saved()
            if error_type is None and self._may_save and after != self._before:
                self._store.save(self._agent, after)
        finally:
            self._lock.release()
