"""Changing a file of named rows, in the layout that `table.py` describes."""

import marshal
import os
from typing import Any, BinaryIO

from pathrule_hooks.fast.table import (
    BUCKET,
    HEADER_BYTES,
    MAGIC,
    SPAN_BYTES,
    Rows,
    Table,
    label_of,
    slot_of,
    span_of,
)

_ROWS_PER_BUCKET = 6


class Draft(Rows):
    """A table, or none, with changes that are not saved yet."""

    def __init__(self, base: Table | None) -> None:
        self._base = base
        self._changes: dict[str, bytes | None] = {}

    def get(self, name: str) -> Any:
        if name in self._changes:
            data = self._changes[name]
            return None if data is None else marshal.loads(data)
        return self._base.get(name) if self._base else None

    def put(self, name: str, value: Any) -> None:
        """None removes the row."""
        self._changes[name] = None if value is None else marshal.dumps(value)

    def save(self, path: str) -> None:
        """The caller has been the only writer since the base was opened."""
        base = self._base
        changes = {label_of(name): data for name, data in self._changes.items()}
        is_small_change = base and len(changes) < base.slot_count * _ROWS_PER_BUCKET
        if base and is_small_change and base.garbage < base.size / 2 and base.is_at(path):
            with open(path, "r+b") as stream:
                _append(stream, base, changes)
        else:
            _rewrite(path, (_rows_of(base) if base else {}) | changes)
        self.close()
        self._base, self._changes = Table(path), {}

    def close(self) -> None:
        if self._base:
            self._base.close()


def _append(stream: BinaryIO, base: Table, changes: dict[bytes, bytes | None]) -> None:
    slots = bytearray(base.read(span_of(base.slots_at, base.slot_count * SPAN_BYTES)))
    touched = {slot_of(label, base.slot_count) for label in changes}
    buckets = {slot: base.bucket(slot) for slot in touched}
    start = stream.seek(0, os.SEEK_END)
    _write(stream, changes, buckets, slots)
    # What was added stands for what it replaced, so a table that grows is laid out anew too.
    _commit(stream, slots, base.garbage + stream.tell() - start + len(slots))


def _rewrite(path: str, rows: dict[bytes, bytes | None]) -> None:
    count = len(rows) // _ROWS_PER_BUCKET + 1
    slots, draft = bytearray(count * SPAN_BYTES), f"{path}.draft"
    try:
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW
        with open(os.open(draft, flags, 0o600), "wb") as stream:
            stream.seek(HEADER_BYTES)
            _write(stream, rows, {slot: {} for slot in range(count)}, slots)
            _commit(stream, slots, 0)
        os.replace(draft, path)
    finally:
        if os.path.lexists(draft):
            os.unlink(draft)


def _write(
    stream: BinaryIO,
    rows: dict[bytes, bytes | None],
    buckets: dict[int, dict[bytes, int]],
    slots: bytearray,
) -> None:
    offset, count = stream.tell(), len(slots) // SPAN_BYTES
    for label, data in rows.items():
        bucket = buckets[slot_of(label, count)]
        if data is None:
            bucket.pop(label, None)
        else:
            bucket[label] = span_of(offset, length := stream.write(label + data))
            offset += length
    for slot, bucket in buckets.items():
        span = span_of(offset, length := stream.write(BUCKET + marshal.dumps(bucket)))
        slots[slot * SPAN_BYTES : (slot + 1) * SPAN_BYTES] = span.to_bytes(SPAN_BYTES)
        offset += length


def _commit(stream: BinaryIO, slots: bytearray, garbage: int) -> None:
    numbers = (stream.tell(), len(slots) // SPAN_BYTES, garbage)
    stream.write(slots)
    stream.flush()
    os.pwrite(stream.fileno(), MAGIC + b"".join(number.to_bytes(8) for number in numbers), 0)


def _rows_of(table: Table) -> dict[bytes, bytes | None]:
    buckets = map(table.bucket, range(table.slot_count))
    return {label: table.read(span, label) for found in buckets for label, span in found.items()}
