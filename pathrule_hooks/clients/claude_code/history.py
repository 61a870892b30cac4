"""Claude Code's past sessions, in `projects/`, under a name made from where each started."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from pathrule_hooks.clients.claude_code import setup
from pathrule_hooks.clients.claude_code.auto_memory import notes_in as notes_in
from pathrule_hooks.clients.event import text_at
from pathrule_hooks.clients.history import Folders, Message, Record, Records, without_markup

# A longer name is cut here, and gets a hash.
_NAME_LENGTH = 200
_NOT_TYPED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "toolUseResult")


def transcripts(folders: Folders) -> list[Path]:
    return [file for project in _projects(folders) for file in sorted(project.glob("*.jsonl"))]


def started_in(records: Iterable[Record]) -> str | None:
    folders = (text_at(record, "cwd") for record in records if "type" in record)
    return next(filter(None, folders), None)


def messages(records: Iterable[Record]) -> Iterator[Message]:
    for record in records:
        kind = record.get("type")
        if record.get("isSidechain"):
            continue
        text = _text_of(record.get("message"), "content") if kind == "assistant" else _typed(record)
        if text:
            folder, time = text_at(record, "cwd"), text_at(record, "timestamp")
            yield Message(kind != "assistant", text, folder, time)


def note_files(folders: Folders) -> list[Path]:
    return [
        file
        for project in _projects(folders)
        if (files := sorted(project.glob("memory/*.md"))) and _is_own(project, folders)
        for file in files
    ]


def _typed(record: Record) -> str:
    """The role `user` is also given to tool results, summaries, skills and notifications."""
    queued = record.get("attachment")
    if isinstance(queued, dict) and queued.get("type") == "queued_command":
        is_prompt = queued.get("commandMode", "prompt") == "prompt"
        record, text = queued, _text_of(queued, "prompt") if is_prompt else ""
    else:
        text = _text_of(record.get("message"), "content") if record.get("type") == "user" else ""
    is_human = text_at(record.get("origin"), "kind") in ("", "human")
    if not is_human or record.get("promptSource") == "system" or any(map(record.get, _NOT_TYPED)):
        return ""
    return "" if text.startswith("[Request interrupted") else without_markup(text)


def _text_of(holder: object, key: str) -> str:
    content = holder.get(key) if isinstance(holder, dict) else None
    if not isinstance(content, list):
        return text_at(holder, key)
    if any(text_at(part, "type") == "tool_result" for part in content):
        return ""
    return "\n".join(text_at(part, "text") for part in content if text_at(part, "type") == "text")


def _projects(folders: Folders) -> list[Path]:
    """`shop-admin` and `shop/admin` get one name, so these are only candidates."""
    starts = tuple(f"{_name_of(root)}-"[:_NAME_LENGTH] for root in folders.roots)
    projects = sorted(setup.folder().glob("projects/*"))
    return [project for project in projects if f"{project.name}-".startswith(starts)]


def _is_own(project: Path, folders: Folders) -> bool:
    """Its sessions say whose it is. They expire and the memory stays, and then the name decides."""
    starts = set(filter(None, map(_start_of, project.glob("*.jsonl"))))
    if starts:
        return all(start in folders for start in starts)
    return project.name in map(_name_of, folders.roots)


def _start_of(file: Path) -> str | None:
    try:
        return started_in(Records(file).opening()) if file.is_file() else None
    except OSError:
        return None


def _name_of(folder: str) -> str:
    """The client counts in UTF-16, where a character past U+FFFF is two."""
    return re.sub("[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", folder)
