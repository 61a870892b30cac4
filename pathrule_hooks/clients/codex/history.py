"""Codex's past sessions. Every project's lie together, and each says where it started."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pathrule_hooks.clients.codex import setup
from pathrule_hooks.clients.event import text_at
from pathrule_hooks.clients.history import Folders, Message, Note, Record, without_markup

# The editor extension puts open files and the selection before this line.
_AFTER_EDITOR_CONTEXT = "## My request for Codex:"


def transcripts(_folders: Folders) -> list[Path]:
    homes = (setup.folder() / name for name in ("sessions", "archived_sessions"))
    return [file for home in homes for file in sorted(home.rglob("*.jsonl*"))]


def started_in(records: Iterable[Record]) -> str | None:
    first = next(iter(records), {})
    is_known = first.get("type") == "session_meta"
    return (text_at(first.get("payload"), "cwd") or None) if is_known else None


def messages(records: Iterable[Record]) -> Iterator[Message]:
    folder, has_labels = "", False
    for record in records:
        kind, payload = record.get("type"), record.get("payload")
        if not isinstance(payload, dict):
            continue
        if kind == "session_meta" and _is_delegated(payload):
            return
        if kind in ("session_meta", "turn_context"):
            folder = text_at(payload, "cwd") or folder
        role = payload.get("role") if kind == "response_item" else None
        labels = _labels_of(payload)
        has_labels = has_labels or bool(labels)
        if role == "assistant":
            text = "\n".join(_texts_of(payload))
        elif role == "user":
            parts = zip(_texts_of(payload), labels, strict=False)
            text = _typed("\n".join(part for part, label in parts if label == "user.text"))
        elif kind == "event_msg" and payload.get("type") == "user_message" and not has_labels:
            # Before parts had labels, only this event told a prompt from the client's own text.
            text = _typed(text_at(payload, "message"))
        else:
            continue
        if text:
            yield Message(role != "assistant", text, folder, text_at(record, "timestamp"))


def note_files(_folders: Folders) -> list[Path]:
    return []


def notes_in(_file: Path, _text: str) -> list[Note]:
    return []


def _is_delegated(session: Record) -> bool:
    """A subagent's prompts are written by a model."""
    source = session.get("source")
    return source == "mcp" or (isinstance(source, dict) and "custom" not in source)


def _labels_of(message: Record) -> list[object]:
    metadata = message.get("internal_chat_message_metadata_passthrough")
    labels = metadata.get("content_item_kinds") if isinstance(metadata, dict) else None
    return labels if isinstance(labels, list) else []


def _texts_of(message: Record) -> list[str]:
    parts = message.get("content")
    return [text_at(part, "text") for part in parts] if isinstance(parts, list) else []


def _typed(text: str) -> str:
    return without_markup(text.rpartition(_AFTER_EDITOR_CONTEXT)[2])
