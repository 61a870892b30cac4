"""The vocabulary grouped by how tokens start, so that one text's tokens can be read alone."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing

from pathrule_hooks.fast.locks import Lock
from pathrule_hooks.fast.table import Damaged, Table
from pathrule_hooks.fast.table_draft import Draft
from pathrule_hooks.index.reader import vocabulary_path
from pathrule_hooks.knowledge.stamps import stamp_of

Vocabulary = tuple[str, dict[bytes, int]]

_START = 3
# No token goes on past a space that follows a letter or a digit.
_RUN = re.compile(rb"(?s).+?(?:(?<=[A-Za-z0-9])(?= )|\Z)")


def tokens_within(data: bytes, load: Callable[[], Vocabulary]) -> Vocabulary | None:
    """The pattern, and every token that `data` could be made of. `load` gives all of them."""
    path, version = f"{vocabulary_path()}.table", f"version {stamp_of(vocabulary_path())}"
    try:
        with closing(Table(path)) as table:
            if head := table.get(version):
                return head[0], head[1] | _look_up(table, data)
    except Damaged:
        pass
    _save(path, version, *load())
    return None


def _look_up(table: Table, data: bytes) -> dict[bytes, int]:
    endings: dict[bytes, set[bytes]] = defaultdict(set)
    for run in set(_RUN.findall(data)):
        for at in range(len(run) - 1):
            endings[run[at : at + 2]].add(run[at : at + 2])
            endings[run[at : at + _START]].add(run[at:])
    found: dict[bytes, int] = {}
    for start, tails in endings.items():
        if not (row := table.get(start.hex())):
            continue
        group, longest = row
        parts = {tail[:end] for tail in tails for end in range(2, min(len(tail), longest) + 1)}
        found.update({part: group[part] for part in parts & group.keys()})
    return found


def _save(path: str, version: str, pattern: str, ranks: dict[bytes, int]) -> None:
    groups: dict[bytes, dict[bytes, int]] = defaultdict(dict)
    for token, rank in ranks.items():
        groups[token[:_START] if len(token) > 1 else b""][token] = rank
    draft, lock = Draft(None), Lock(f"{path}.lock")
    draft.put(version, (pattern, groups.pop(b"", {})))
    for start, group in groups.items():
        draft.put(start.hex(), (group, max(map(len, group))))
    try:
        if ranks and lock.try_acquire():
            draft.save(path)
    except OSError:
        pass
    finally:
        lock.release()
        draft.close()
