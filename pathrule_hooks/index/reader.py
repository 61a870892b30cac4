"""Reading one finished index."""

from __future__ import annotations

import marshal
import os

from pathrule_hooks import __version__, folders
from pathrule_hooks.fast import sqlite
from pathrule_hooks.fast.fingerprints import fingerprint
from pathrule_hooks.fast.frozen import Frozen
from pathrule_hooks.knowledge.guarded import Ban, GuardedRule
from pathrule_hooks.knowledge.kinds import KINDS, RULE
from pathrule_hooks.knowledge.passage import Passage
from pathrule_hooks.knowledge.scope import Scope, Segments
from pathrule_hooks.selection.model import Entry, Knowledge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from sqlite3 import Connection
    from typing import Any

    from pathrule_hooks.selection.model import Members, Postings

FORMAT = f"4/{__version__}"
_KEYS_PER_QUERY = 500


class IndexDamaged(Exception):
    """The cache cannot be trusted, and has to be built again."""


class PackageRule(Frozen):
    """A rule of a folder that goes by `name`."""

    name: str
    folder: str
    is_package: bool
    key: str


class Listed(Frozen):
    id: int
    key: str
    title: str


def index_path(root: str) -> str:
    return f"{folders.current().cache}/indexes/{fingerprint(root)}.sqlite"


def vocabulary_path() -> str:
    return f"{folders.current().cache}/o200k_base.vocabulary"


def connect(path: str) -> Connection:
    """A finished index is replaced and never changed, so reading needs no lock and no write."""
    quoted = os.fsencode(path).replace(b"%", b"%25").replace(b"?", b"%3f").replace(b"#", b"%23")
    try:
        return sqlite.connect(b"file:" + quoted + b"?immutable=1&mode=ro", uri=True)
    except sqlite.Error as error:
        raise IndexDamaged(str(error)) from error


def unpack(blob: bytes) -> Any:
    try:
        return marshal.loads(blob)
    except (EOFError, ValueError, TypeError) as error:
        raise IndexDamaged(str(error)) from error


class Index(Knowledge):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        rows = self.rows("SELECT facts FROM summary WHERE format = ?", FORMAT)
        if not rows:
            raise IndexDamaged("another version built it")
        facts = unpack(rows[0][0])
        self.signature: str = facts["signature"]
        self.enabled: bool = facts["enabled"]
        self.prompt_tokens: int = facts["prompt_tokens"]
        self.tool_tokens: int = facts["tool_tokens"]
        # None where rules share those two.
        self.rule_tokens: int | None = facts["rule_tokens"]
        self.has_packages: bool = facts["has_packages"]
        self.rule_size: int = facts["rule_size"]
        self.protect_knowledge: bool = facts["protect_knowledge"]
        self.require_approval: list[str] = facts["require_approval"]
        self.problems: list[str] = facts["problems"]
        self.languages: list[str] = facts["languages"]
        self.total_tokens: int = facts["total_tokens"]
        self._kinds: bytes = facts["kinds"]
        self._is_estimated: bool = facts["is_estimated"]
        self._origins: bytes = facts["origins"]
        # False while a build that is taking long has not caught up with the files.
        self.is_current = True
        # Ids that must not be served: their files changed, or they are stale findings.
        self.hidden: set[int] = set()
        self._entries: dict[int, Entry] = {}
        self._postings: Postings = {}
        self._asked_terms: set[str] = set()

    def close(self) -> None:
        self._connection.close()

    def kind_of(self, number: int) -> str:
        return KINDS[self._kinds[number]]

    def origin_of(self, number: int) -> int:
        return self._origins[number]

    def postings(self, terms: Iterable[str]) -> Postings:
        new = set(terms) - self._asked_terms
        self._asked_terms |= new
        for term, numbers, weights in self._where(
            "postings", "term, numbers, weights", "term", new
        ):
            self._postings[term] = (memoryview(numbers).cast("I"), memoryview(weights).cast("f"))
        return self._postings

    def scopes_above(self, paths: Iterable[Segments]) -> list[tuple[Scope, Members]]:
        anchors = {"/".join(path[:depth]) for path in paths for depth in range(len(path) + 1)}
        rows = {row for (row,) in self._where("scopes", "scope", "anchor", anchors)}
        blobs = [blob for (blob,) in self._where("patterns", "scope", "id", rows)]
        found = [(Scope(*patterns), members) for patterns, members in map(unpack, blobs)]
        if self.hidden:
            for _, members in found:
                for kind, numbers in members.items():
                    members[kind] = tuple(n for n in numbers if n not in self.hidden)
        return found

    def anchored_below(self, folder: Segments) -> set[int]:
        path = storable("/".join(folder))
        # "0" is the character after "/".
        rows = self.rows(
            "SELECT numbers FROM scopes WHERE anchor > ? AND anchor < ?", f"{path}/", f"{path}0"
        )
        return set(memoryview(b"".join(blob for (blob,) in rows)).cast("I"))

    def entries(self, numbers: Iterable[int]) -> dict[int, Entry]:
        wanted = set(numbers) - self.hidden
        self._load("id", wanted - self._entries.keys())
        return {number: self._entries[number] for number in wanted if number in self._entries}

    def entries_by_key(self, keys: Iterable[str]) -> dict[str, Entry]:
        return {entry.key: entry for entry in self._load("key", keys)}

    def text(self, entry: Entry) -> str:
        rows = self.rows("SELECT text FROM texts WHERE id = ?", entry.id)
        if not rows or fingerprint(rows[0][0]) != entry.digest:
            raise IndexDamaged(f"the text of {entry.key} is not what was stored")
        return str(rows[0][0])

    def passages(self, entry: Entry) -> list[Passage]:
        text, passages = self.text(entry), []
        start = text.find("\n") + 1
        ((blob,),) = self.rows("SELECT passages FROM texts WHERE id = ?", entry.id)
        for role, length, marks, parent, tokens in unpack(blob):
            own = text[start : start + length]
            cost = (
                _likely_tokens(tokens, len(own.encode()) + 1)
                if self._is_overcounted(entry)
                else tokens
            )
            passages.append(Passage(role, own, marks, parent, cost))
            start += length + 1
        return passages

    def entry_read_from(self, file: str) -> Entry | None:
        """The item that is read in place from this real path."""
        found = self.entries(number for (number,) in self._where("in_place", "id", "file", [file]))
        return next(iter(found.values()), None)

    def copies_of(self, file: str) -> list[Entry]:
        """The items that were imported from this real path, and have not been edited since."""
        return [*self.entries(n for (n,) in self._where("copies", "id", "source", [file])).values()]

    def packages(self, names: Iterable[str]) -> list[PackageRule]:
        rows = self._where("packages", "name, folder, is_package, key", "name", names)
        return [PackageRule(*row) for row in rows]

    def summary(self, entry: Entry) -> str:
        return str(self.rows("SELECT summary FROM texts WHERE id = ?", entry.id)[0][0])

    def titles(self) -> list[Listed]:
        """Every item that may be served, with its full title."""
        rows = self.rows("SELECT id, key, title FROM entries ORDER BY id")
        return [Listed(*row) for row in rows if row[0] not in self.hidden]

    def terms(self) -> list[str]:
        return [term for (term,) in self.rows("SELECT term FROM postings")]

    def spellings(self, groups: Iterable[str]) -> list[str]:
        """The workspace's words in these groups, the most common of each group first."""
        return " ".join(w for (w,) in self._where("spellings", "words", "grouping", groups)).split()

    def attached_paths(self, names: Iterable[str]) -> list[str]:
        """Paths that have knowledge attached and end in one of these folded names."""
        return sorted({path for (path,) in self._where("scopes", "anchor", "name", names)})

    def guarded_rules(self) -> list[GuardedRule]:
        """Each rule that has an active constraint."""
        rows = self.rows("SELECT id, rule FROM guards ORDER BY id")
        stored = (unpack(blob) for number, blob in rows if number not in self.hidden)
        return [
            GuardedRule(key, title, is_strict, Scope(*patterns), [Ban(*ban) for ban in bans])
            for key, title, is_strict, patterns, bans in stored
        ]

    def citations(self) -> dict[int, Any]:
        return {number: unpack(blob) for number, blob in self.rows("SELECT * FROM citations")}

    def hide(self, numbers: Iterable[int]) -> None:
        self.hidden.update(numbers)

    def hide_changed(self, stamps: dict[bytes, int]) -> None:
        """Serve nothing whose file is no longer as this index saw it."""
        self.is_current = False
        rows = self.rows("SELECT id, path, stamp FROM files WHERE id IS NOT NULL")
        self.hidden |= {number for number, path, stamp in rows if stamp != str(stamps.get(path))}

    def rows(self, statement: str, *values: object) -> list[Any]:
        try:
            return self._connection.execute(statement, values).fetchall()
        except (sqlite.Error, UnicodeDecodeError) as error:
            raise IndexDamaged(str(error)) from error

    def _is_overcounted(self, entry: Entry) -> bool:
        """A cautious estimate would leave a third of the rules' own budget unused."""
        return self._is_estimated and entry.kind == RULE and self.rule_tokens is not None

    def _load(self, column: str, values: Iterable[object]) -> list[Entry]:
        loaded = []
        for number, head in self._where("entries", "id, head", column, values):
            if number not in self._entries:
                entry = Entry(number, *unpack(head))
                if self._is_overcounted(entry):
                    entry = entry.replace(tokens=_likely_tokens(entry.tokens, entry.size))
                self._entries[number] = entry
            if number not in self.hidden:
                loaded.append(self._entries[number])
        return loaded

    def _where(self, table: str, columns: str, key: str, values: Iterable[object]) -> list[Any]:
        wanted = [storable(value) if isinstance(value, str) else value for value in values]
        rows: list[Any] = []
        for start in range(0, len(wanted), _KEYS_PER_QUERY):
            batch = wanted[start : start + _KEYS_PER_QUERY]
            marks = ",".join("?" * len(batch))
            rows += self.rows(f"SELECT {columns} FROM {table} WHERE {key} IN ({marks})", *batch)
        return rows

    def shortest_anchors(self, limit: int) -> list[str]:
        """Folded paths that have knowledge attached, those nearest the root first."""
        statement = "SELECT DISTINCT anchor FROM scopes WHERE anchor > '' ORDER BY length(anchor)"
        return [anchor for (anchor,) in self.rows(f"{statement} LIMIT ?", limit)]


def _likely_tokens(estimate: int, size: int) -> int:
    return max(estimate * 2 // 3, min(estimate, (size + 2) // 4))


def storable(text: str) -> str:
    """SQLite refuses lone surrogates, which prompts and file names can hold."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()
