"""What a client has kept of past sessions: who said what, and its own notes. No hook loads this."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

from pathrule_hooks import json_text

Record = dict[str, Any]

# Room for a prompt with images. A longer line is never held in memory.
_MAX_LINE = 12 * 1024 * 1024
_OPENING_RECORDS = 200
# Clients, editors and hooks wrap what they add in tags whose names have a `-` or `_`.
_MARKUP = re.compile(r"^[ \t]*<([a-z]+[-_][\w-]+)(?:\s[^>\n]*)?>.*?(?:</\1>|\Z)", re.M | re.S)


@dataclass(frozen=True)
class Message:
    """What the person typed, or what the agent said to them. Never a tool's result."""

    is_typed: bool
    text: str
    folder: str
    # ISO 8601. A fork's copy of a message keeps it.
    time: str


@dataclass(frozen=True)
class Note:
    """Something that the client wrote down by itself."""

    kind: str
    title: str
    summary: str
    body: str


class Folders(Protocol):
    """The folders of one workspace."""

    @property
    def roots(self) -> Sequence[str]: ...
    def __contains__(self, folder: str, /) -> bool: ...


class History(Protocol):
    """What a client's `history` module provides."""

    def transcripts(self, folders: Folders, /) -> list[Path]:
        """Those that may be of sessions in these folders."""

    def started_in(self, records: Iterable[Record], /) -> str | None:
        """The folder that a session started in, or None if the records are not a transcript."""

    def messages(self, records: Iterable[Record], /) -> Iterator[Message]: ...
    def note_files(self, folders: Folders, /) -> list[Path]: ...
    def notes_in(self, file: Path, text: str, /) -> list[Note]: ...


class Records:
    """The JSON objects in a file's lines. It counts the lines that are something else."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.damaged = 0

    def __iter__(self) -> Iterator[Record]:
        self.damaged = 0
        with open(self.file, "rb") as stream:
            while line := stream.readline(_MAX_LINE):
                if len(line) == _MAX_LINE and not line.endswith(b"\n"):
                    while line and not line.endswith(b"\n"):
                        line = stream.readline(_MAX_LINE)
                    self.damaged += 1
                elif (record := _record_in(line)) is not None:
                    yield record
                # A last line with no end is still being written.
                elif line.endswith(b"\n") and not line.isspace():
                    self.damaged += 1

    def opening(self) -> Iterator[Record]:
        return islice(self, _OPENING_RECORDS)


def without_markup(text: str) -> str:
    return _MARKUP.sub("", text).strip()


def _record_in(line: bytes) -> Record | None:
    try:
        record = json_text.loads(line)
    except ValueError:
        return None
    return record if isinstance(record, dict) else None
