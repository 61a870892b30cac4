"""Building an index. Only files that changed since the last one are parsed again."""

import contextlib
import marshal
import os
import sqlite3
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from pathrule_hooks.index import tables
from pathrule_hooks.index.reader import FORMAT, Index, IndexDamaged, connect, storable, unpack
from pathrule_hooks.index.records import Record, make_record
from pathrule_hooks.index.scan import Scan
from pathrule_hooks.index.text.languages import ENGLISH
from pathrule_hooks.index.text.tokens import count_tokens
from pathrule_hooks.knowledge.config import load_config
from pathrule_hooks.knowledge.items import skipped_problems, try_load, withheld
from pathrule_hooks.knowledge.kinds import KINDS, PREFERENCE, RULE
from pathrule_hooks.knowledge.problems import Problem
from pathrule_hooks.knowledge.sources.source import KnowledgeFile
from pathrule_hooks.selection.model import IMPORTED

Progress = Callable[[list[KnowledgeFile]], Iterable[KnowledgeFile]]

_IDLE_SECONDS = 30 * 24 * 3600


class _Parsed(NamedTuple):
    file: KnowledgeFile
    blob: bytes
    record: Record | None
    problems: list[str]


class Builder:
    def __init__(self, scan: Scan, signature: str, path: str) -> None:
        self._scan = scan
        self._signature = signature
        self._path = path
        self._parsed: list[_Parsed] = []
        self._waiting: list[KnowledgeFile] = []
        reusable = self._previous_files()
        for file in scan.files():
            blob = reusable.get((os.fsencode(file.path), str(file.stamp), os.fsencode(file.name)))
            try:
                self._parsed.append(_unpacked(file, blob or b""))
            except (IndexDamaged, TypeError, ValueError):
                self._waiting.append(file)
        # Requirements first, in case a hook cannot wait for the rest.
        self._waiting.sort(key=lambda file: file.kind not in (RULE, PREFERENCE))

    @property
    def is_complete(self) -> bool:
        return not self._waiting

    def parse(self, seconds: float = float("inf"), progress: Progress = iter) -> None:
        deadline = time.monotonic() + seconds
        done = 0
        for file in progress(self._waiting):
            record, problems = self._read(file)
            blob = marshal.dumps(
                (record[:] if record else None, [str(found) for found in problems])
            )
            self._parsed.append(_unpacked(file, blob))
            done += 1
            if time.monotonic() > deadline:
                break
        del self._waiting[:done]

    def publish(self) -> None:
        """Rename a finished file into place. The caller holds the build lock."""
        draft = f"{self._path}.draft"
        Path(draft).unlink(missing_ok=True)
        os.close(os.open(draft, os.O_CREAT | os.O_EXCL, 0o600))
        try:
            with contextlib.closing(sqlite3.connect(draft)) as database:
                self._write(database)
            os.replace(draft, self._path)
        except sqlite3.Error as error:
            os.unlink(draft)
            raise OSError(f"cannot write {draft}: {error}") from error
        _prune(Path(self._path).parent)

    def in_memory(self) -> Index:
        database = sqlite3.connect(":memory:")
        self._write(database)
        return Index(database)

    def _read(self, file: KnowledgeFile) -> tuple[Record | None, list[Problem]]:
        item, problems = try_load(file, self._scan.root)
        try:
            return make_record(item, count_tokens) if item and item.is_approved else None, problems
        except Exception as error:
            return None, [withheld(file, self._scan.root, error)]

    def _write(self, database: sqlite3.Connection) -> None:
        self._parsed.sort(key=lambda parsed: parsed.file.path)
        served = sorted(
            ((parsed.record, parsed.file.path) for parsed in self._parsed if parsed.record),
            key=lambda pair: (pair[0].rank, pair[0].key),
        )
        records = [record for record, _ in served]
        number_of = {path: number for number, (_, path) in enumerate(served)}
        database.executescript(tables.SCHEMA)
        tables.write_records(database, self._scan.root or "", records)
        database.executemany(
            "INSERT INTO files VALUES (?, ?, ?, ?, ?)",
            (
                (
                    os.fsencode(f.path),
                    str(f.stamp),
                    os.fsencode(f.name),
                    number_of.get(f.path),
                    blob,
                )
                for f, blob, _, _ in self._parsed
            ),
        )
        if self._scan.root and any(record.origin == IMPORTED for record in records):
            from pathrule_hooks.formats.manifest import faithful_copies

            copies = faithful_copies(self._scan.root)
            rows = ((storable(copies[path]), number_of[path]) for path in copies.keys() & number_of)
            database.executemany("INSERT INTO copies VALUES (?, ?)", rows)
        database.execute("INSERT INTO summary VALUES (?, ?)", (FORMAT, self._facts(records)))
        database.commit()

    def _facts(self, records: list[Record]) -> bytes:
        config = load_config(self._scan)
        problems = [str(problem) for problem in config.problems + skipped_problems(self._scan)]
        counter = self._signature.partition(":")[0]
        return marshal.dumps(
            {
                "signature": self._signature if self.is_complete else f"{counter}:partial",
                "enabled": config.enabled,
                "prompt_tokens": config.prompt_tokens,
                "tool_tokens": config.tool_tokens,
                "rule_tokens": config.rule_budget,
                "rule_size": sum(len(r.text.encode()) for r in records if r.kind == RULE),
                "has_packages": any(r.kind == RULE and r.patterns[0] != ((),) for r in records),
                "is_estimated": counter == "0",
                "origins": bytes(record.origin for record in records),
                "protect_knowledge": config.protect_knowledge,
                "require_approval": sorted(config.require_approval),
                "problems": problems + [text for found in self._parsed for text in found.problems],
                "languages": sorted({record.language for record in records} or {ENGLISH}),
                "total_tokens": sum(record.tokens for record in records),
                "kinds": bytes(KINDS.index(record.kind) for record in records),
            }
        )

    def _previous_files(self) -> dict[tuple[bytes, str, bytes], bytes]:
        try:
            with contextlib.closing(Index(connect(self._path))) as old:
                # Token counts hold only as long as the vocabulary that made them.
                if old.signature.partition(":")[0] != self._signature.partition(":")[0]:
                    return {}
                rows = old.rows("SELECT path, stamp, name, parsed FROM files")
        except IndexDamaged:
            return {}
        return {(path, stamp, name): blob for path, stamp, name, blob in rows}


def _unpacked(file: KnowledgeFile, blob: bytes) -> _Parsed:
    fields, problems = unpack(blob)
    return _Parsed(file, blob, Record(*fields) if fields else None, problems)


def _prune(folder: Path) -> None:
    """Worktrees come and go, and each leaves an index. One still in use is simply rebuilt."""
    for path in folder.iterdir():
        with contextlib.suppress(OSError):
            if time.time() - max(path.stat().st_atime, path.stat().st_mtime) > _IDLE_SECONDS:
                path.unlink()
