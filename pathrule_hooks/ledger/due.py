"""What a session's edits have made due. All its contexts share the record, and it has no text."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import TypeVar

from pathrule_hooks import json_text
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.json_text import Json
from pathrule_hooks.ledger.store import DUE, SessionStore

_LOCK_SECONDS = 2.0

Result = TypeVar("Result")


@dataclass
class Due:
    """How one requirement stands in one checkout."""

    before: str = ""
    # Each file that was edited since it was last met, with its time as of the first such edit.
    edits: dict[str, int] = field(default_factory=dict)
    # The commit that was checked out at the first of those edits.
    base: str = ""
    # Whether the required change has been seen. It may come before the edits.
    has_change: bool = False
    # Whether the required command was last run in a call that failed.
    has_failed: bool = False
    # The background command that met it, and the edits that are due again if that one fails.
    task: str = ""
    task_edits: dict[str, int] = field(default_factory=dict)
    # The contexts that were told of it, by their agent's id.
    told: list[str] = field(default_factory=list)


@dataclass
class DueRecord:
    # By a checkout's root, and then by the requirement's id.
    checkouts: dict[str, dict[str, Due]] = field(default_factory=dict)
    # The turn that we are holding, if any. Some clients give a turn no id, and so it is "".
    held_turn: str | None = None

    def all(self) -> list[Due]:
        return [due for dues in self.checkouts.values() for due in dues.values()]


def load(store: SessionStore) -> DueRecord:
    """Return the record as it was last saved. Damage leaves nothing due."""
    try:
        stored = json_text.load_object(store.read_due())
        checkouts = {
            root: {name: _parse(due) for name, due in dues.items()}
            for root, dues in stored["checkouts"].items()
        }
        return DueRecord(checkouts, stored["held_turn"])
    except (ValueError, KeyError, TypeError, AttributeError):
        return DueRecord()


def update(store: SessionStore, change: Callable[[DueRecord], Result]) -> Result:
    """Apply a change to the record. Most leave it as it is, and those need no lock.

    Any other is made a second time, under the lock.
    """
    record = load(store)
    before = _encode(record)
    result = change(record)
    if _encode(record) == before:
        return result
    with updating(store) as record:
        return change(record)


@contextmanager
def updating(store: SessionStore) -> Iterator[DueRecord]:
    """Yield the record under its own lock, and save it if the block has changed it."""
    # filelock is slow to import, and most sessions never get here.
    from pathrule_hooks.locks import try_lock

    with ExitStack() as stack:
        # Without the lock it is saved all the same, since a lost run would be a false denial.
        with suppress(OSError):
            path = f"{store.folder}/{DUE}.lock"
            if not store.read_only and (lock := try_lock(path, _LOCK_SECONDS)):
                stack.callback(lock.release)
        record = load(store)
        before = _encode(record)
        yield record
        after = _encode(record)
        if after != before and not store.read_only and not store.write_due(after):
            raise PathruleError(f"{store.folder} cannot be written", "Check the disk.")


def _encode(record: DueRecord) -> bytes:
    checkouts = {root: dues for root, dues in record.checkouts.items() if dues}
    return json_text.encode(DueRecord(checkouts, record.held_turn))


def _parse(stored: Json) -> Due:
    due = Due(**stored)
    if _types_of(due) != _TYPES:
        raise TypeError("a field has another type")
    return due


def _types_of(due: Due) -> list[type]:
    return list(map(type, vars(due).values()))


_TYPES = _types_of(Due())
