"""Writing the tables of an index."""

import marshal
import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator

from pathrule_hooks.index import packages, weights
from pathrule_hooks.index.query import spelling_groups
from pathrule_hooks.index.reader import storable
from pathrule_hooks.index.records import Record
from pathrule_hooks.knowledge.scope import Scope, Segments

SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE summary (format TEXT, facts BLOB);
CREATE TABLE files (path BLOB, stamp TEXT, name BLOB, id INTEGER, parsed BLOB);
CREATE TABLE entries (id INTEGER PRIMARY KEY, key TEXT, title TEXT, head BLOB);
CREATE INDEX entries_by_key ON entries (key);
CREATE TABLE texts (id INTEGER PRIMARY KEY, summary TEXT, text TEXT, passages BLOB);
CREATE TABLE in_place (file TEXT PRIMARY KEY, id INTEGER);
CREATE TABLE copies (source TEXT, id INTEGER);
CREATE TABLE packages (name TEXT, folder TEXT, is_package INTEGER, key TEXT);
CREATE INDEX packages_by_name ON packages (name);
CREATE TABLE postings (term TEXT PRIMARY KEY, numbers BLOB, weights BLOB);
CREATE TABLE spellings (grouping TEXT PRIMARY KEY, words TEXT);
CREATE TABLE scopes (anchor TEXT, name TEXT, numbers BLOB, scope INTEGER);
CREATE TABLE patterns (id INTEGER PRIMARY KEY, scope BLOB);
CREATE INDEX scopes_by_anchor ON scopes (anchor, numbers);
CREATE INDEX scopes_by_name ON scopes (name);
CREATE TABLE guards (id INTEGER PRIMARY KEY, rule BLOB);
CREATE TABLE citations (id INTEGER PRIMARY KEY, files BLOB);
"""


def write_records(database: sqlite3.Connection, root: str, records: list[Record]) -> None:
    """Fill every table that selection reads. An item's id is its position in `records`."""
    numbered = list(enumerate(records))
    database.executemany(
        "INSERT INTO entries VALUES (?, ?, ?, ?)",
        ((number, r.key, r.title, marshal.dumps(r.head)) for number, r in numbered),
    )
    database.executemany(
        "INSERT INTO texts VALUES (?, ?, ?, ?)",
        ((number, r.summary, r.text, r.passages) for number, r in numbered),
    )
    database.executemany(
        "INSERT OR IGNORE INTO in_place VALUES (?, ?)",
        ((storable(r.file), number) for number, r in numbered if r.file),
    )
    database.executemany("INSERT INTO packages VALUES (?, ?, ?, ?)", packages.rows(root, records))
    database.executemany("INSERT INTO postings VALUES (?, ?, ?)", weights.postings(records))
    database.executemany("INSERT INTO spellings VALUES (?, ?)", _spellings(records))
    _write_scopes(database, records)
    database.executemany(
        "INSERT INTO guards VALUES (?, ?)",
        (
            (number, marshal.dumps((r.key, r.title, r.strict, r.patterns, r.constraints)))
            for number, r in numbered
            if r.constraints
        ),
    )
    database.executemany(
        "INSERT INTO citations VALUES (?, ?)",
        ((number, marshal.dumps(r.cited)) for number, r in numbered if r.cited),
    )


def _spellings(records: list[Record]) -> Iterator[tuple[str, str]]:
    counts = Counter(" ".join(record.words for record in records).split())
    groups: dict[str, list[str]] = defaultdict(list)
    for word, _ in counts.most_common():
        for group in spelling_groups(word):
            groups[group].append(word)
    return ((group, " ".join(words)) for group, words in groups.items())


def _write_scopes(database: sqlite3.Connection, records: list[Record]) -> None:
    """Items that share their paths share a row, so a hook matches each scope once."""
    sharing: dict[tuple[tuple[Segments, ...], tuple[Segments, ...]], list[int]] = defaultdict(list)
    for number, record in enumerate(records):
        sharing[record.patterns].append(number)
    for row, (patterns, numbers) in enumerate(sharing.items()):
        members: dict[str, list[int]] = defaultdict(list)
        for number in numbers:
            members[records[number].kind].append(number)
        scope = marshal.dumps((patterns, {kind: tuple(ids) for kind, ids in members.items()}))
        database.execute("INSERT INTO patterns VALUES (?, ?)", (row, scope))
        ids = array("I", numbers).tobytes()
        database.executemany(
            "INSERT INTO scopes VALUES (?, ?, ?, ?)",
            ((at, at.rpartition("/")[2], ids, row) for at in sorted(Scope(*patterns).anchors())),
        )
