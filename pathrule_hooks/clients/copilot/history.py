"""Copilot CLI's past sessions. Every project's lie together, and each says where it started."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pathrule_hooks.clients.copilot import home
from pathrule_hooks.clients.event import text_at
from pathrule_hooks.clients.history import Folders, Message, Note, Record, without_markup


def transcripts(_folders: Folders) -> list[Path]:
    return sorted(Path(home()).glob("session-state/*/events.jsonl"))


def started_in(records: Iterable[Record]) -> str | None:
    first = next(iter(records), {})
    return (_folder_in(first) or None) if first.get("type") == "session.start" else None


def messages(records: Iterable[Record]) -> Iterator[Message]:
    folder = ""
    for record in records:
        kind, data = record.get("type"), record.get("data")
        if kind in ("session.start", "session.resume"):
            folder = _folder_in(record) or folder
        # A message with a source was written by an agent or by the client.
        is_typed = kind == "user.message" and text_at(data, "source") in ("", "user")
        if record.get("agentId") or not (is_typed or kind == "assistant.message"):
            continue
        said = text_at(data, "content")
        if text := without_markup(said) if is_typed else said:
            yield Message(is_typed, text, folder, text_at(record, "timestamp"))


def note_files(_folders: Folders) -> list[Path]:
    return []


def notes_in(_file: Path, _text: str) -> list[Note]:
    return []


def _folder_in(record: Record) -> str:
    data = record.get("data")
    return text_at(data.get("context"), "cwd") if isinstance(data, dict) else ""
