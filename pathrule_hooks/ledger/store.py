"""One session's private folder: where it started, a record for each context, and its history."""

import os
import re
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pathrule_hooks import folders, json_text
from pathrule_hooks.atomic import replace_file
from pathrule_hooks.fingerprints import fingerprint
from pathrule_hooks.json_text import Json
from pathrule_hooks.ledger import record
from pathrule_hooks.ledger.ledger import PRIMARY, Ledger

HISTORY = "history.jsonl"
# The record of required commands and changes. Most sessions have none.
DUE = "due"
_START = "start"
_WORKSPACES = "workspaces"
_DAY = 24 * 3600
_IDLE_DAYS = 30
_PLAIN_NAME = re.compile(r"(?=.*[A-Za-z0-9])[A-Za-z0-9_-]{1,100}")


def sessions_folder() -> str:
    return f"{folders.current().state}/sessions"


@dataclass(frozen=True)
class OtherWorkspaces:
    """A session's workspaces apart from the one that it started in, as roots by label."""

    # The repos that were in its folder when it began.
    below: dict[str, str] = field(default_factory=dict)
    # The folders that the person has added.
    added: dict[str, str] = field(default_factory=dict)


class SessionStore:
    """Reading never fails and writing is best effort, because a hook must deliver regardless."""

    def __init__(self, session: str, *, read_only: bool = False) -> None:
        self.folder = f"{sessions_folder()}/{_file_name(session)}"
        self.lock_path = f"{self.folder}/lock"
        self.read_only = read_only or not session
        self._others: OtherWorkspaces | None = None
        self._is_list_lost = False

    def start(self) -> str:
        """Return the folder where the session started, or "" if none is recorded."""
        return _absolute(os.fsdecode(self._read(_START)))

    def set_start(self, start: str) -> None:
        """Record where the session started, unless its list of workspaces could not be saved.

        A session with no start is listed again at its next event, and so recovers from a full disk.
        """
        if self.has_workspace_list() and self._write(_START, os.fsencode(start)):
            _prune_daily()

    def others(self) -> OtherWorkspaces:
        if self._others is None:
            data = self._read(_WORKSPACES)
            try:
                stored = json_text.load_object(data)
                self._others = OtherWorkspaces(_roots(stored["below"]), _roots(stored["added"]))
            except (ValueError, KeyError, TypeError, AttributeError):
                self._others = OtherWorkspaces()
                # Earlier releases saved no list where it was empty.
                self._is_list_lost = bool(data) or not self.start()
        return self._others

    def has_others(self) -> bool:
        return bool(self.others().below or self.others().added)

    def has_workspace_list(self) -> bool:
        """Return whether the session's other workspaces, if any, are safely on the disk."""
        self.others()
        return not self._is_list_lost

    def set_others(self, others: OtherWorkspaces) -> None:
        self._others = others
        self._is_list_lost = not self._write(_WORKSPACES, json_text.encode(others))

    def worktree(self, agent: str, label: str) -> str:
        """Return the other worktree that a context last touched, if its last touch was in one."""
        return _absolute(os.fsdecode(self._read(_worktree_name(agent, label))))

    def set_worktree(self, agent: str, label: str, root: str) -> None:
        self._write(_worktree_name(agent, label), os.fsencode(root))

    def has_flag(self, name: str) -> bool:
        return os.path.exists(f"{self.folder}/{name}")

    def set_flag(self, name: str, is_set: bool) -> None:
        """Make or remove an empty file, which a hook's command can test for without Python."""
        if not is_set:
            self._remove(name)
        elif not self.has_flag(name):
            self._write(name, b"")

    def read_record(self, agent: str) -> bytes:
        return self._read(record_name(agent))

    def write_record(self, agent: str, data: bytes) -> None:
        if not self._write(record_name(agent), data):
            # On a full disk, no record is safer than one that claims too much.
            self._remove(record_name(agent))

    def read_due(self) -> bytes:
        # A record that no run can clear would deny for ever.
        return self._read(DUE) if os.access(self.folder, os.W_OK) else b""

    def write_due(self, data: bytes) -> bool:
        """Replace the record of what is due. If that fails, remove it and return False."""
        is_written = self._write(DUE, data)
        if not is_written:
            self._remove(DUE)
        return is_written

    def ledger(self, agent: str) -> Ledger:
        """Return a context's ledger as it was last saved, without taking the lock."""
        return record.decode(self.read_record(agent))

    def all_ledgers(self) -> list[Ledger]:
        return [record.decode(self._read(file.name)) for file in Path(self.folder).glob("*.json")]

    def last_root(self) -> str | None:
        """Return the primary workspace's root as of the last delivery."""
        return _absolute(self.ledger("").workspaces[PRIMARY].root) or None

    def log(self, entry: Json) -> None:
        if not self.read_only:
            with suppress(OSError):
                append_line(f"{self.folder}/{HISTORY}", entry)

    def _read(self, name: str) -> bytes:
        try:
            with open(f"{self.folder}/{name}", "rb", buffering=0) as stream:
                return stream.read()
        except OSError:
            return b""

    def _write(self, name: str, data: bytes) -> bool:
        """Replace one of the session's files, and return whether that worked."""
        if self.read_only:
            return False
        try:
            if not os.path.isdir(self.folder):
                os.makedirs(os.path.dirname(self.folder), 0o700, exist_ok=True)
                os.makedirs(self.folder, 0o700, exist_ok=True)
            replace_file(f"{self.folder}/{name}", data, 0o600)
        except OSError:
            return False
        return True

    def _remove(self, name: str) -> None:
        if not self.read_only:
            with suppress(OSError):
                os.unlink(f"{self.folder}/{name}")


def recent_sessions() -> list[SessionStore]:
    """Return every stored session, the most recently active first."""
    try:
        with os.scandir(sessions_folder()) as entries:
            found = [(entry.stat().st_mtime_ns, entry.name) for entry in entries if entry.is_dir()]
    except OSError:
        return []
    return [SessionStore(name, read_only=True) for _, name in sorted(found, reverse=True)]


def record_name(agent: str) -> str:
    return f"agent-{_file_name(agent)}.json" if agent else "main.json"


def append_line(path: str, entry: Json) -> None:
    """Add an entry and the time to a private file of JSON lines."""
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK
    with open(os.open(path, flags, 0o600), "wb") as stream:
        stream.write(json_text.encode({"time": round(time.time()), **entry}) + b"\n")


def _worktree_name(agent: str, label: str) -> str:
    owner = agent if label == PRIMARY else f"{agent}:{label}"
    return f"{record_name(owner)}.worktree"


def _file_name(identifier: str) -> str:
    return identifier if _PLAIN_NAME.fullmatch(identifier) else fingerprint(identifier)


def _absolute(path: str) -> str:
    """Return a stored path, or "" if damage has made it unusable."""
    return path if path.startswith("/") and "\0" not in path else ""


def _roots(stored: dict[str, str]) -> dict[str, str]:
    return {label: root for label, root in stored.items() if _absolute(root)}


def _prune_daily() -> None:
    """Delete the sessions that have long been idle, unless that was done in the last day."""
    marker = f"{sessions_folder()}/.pruned"
    with suppress(OSError):
        if os.path.exists(marker) and time.time() - os.path.getmtime(marker) < _DAY:
            return
        replace_file(marker, b"", 0o600)
        for store in recent_sessions():
            if time.time() - os.path.getmtime(store.folder) > _IDLE_DAYS * _DAY:
                shutil.rmtree(store.folder, ignore_errors=True)
