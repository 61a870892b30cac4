"""Fitting a task to a context that has had deliveries before."""

from __future__ import annotations

from pathrule_hooks.fast.fingerprints import fingerprint
from pathrule_hooks.index.reader import Index
from pathrule_hooks.ledger.ledger import Ledger
from pathrule_hooks.selection.model import Task


def continued(task: Task, prompt: str, index: Index, ledger: Ledger, *, is_home: bool) -> Task:
    """`is_home` is false at a first touch in another worktree, which withdraws nothing yet."""
    follows_up = ""
    if task.query.words:
        from pathrule_hooks.index.query import is_follow_up

        follows_up = fingerprint(prompt) if is_follow_up(prompt) else ""
    may_differ = index.is_current and is_home and ledger.state.compared_with != index.signature
    if may_differ and ledger.state.deliveries:
        _follow_renames(index, ledger)
    return task.replace(earlier=ledger.carryover(task, follows_up), look_for_changes=may_differ)


def _follow_renames(index: Index, ledger: Ledger) -> None:
    """An item that has a new name but its old title is the same item."""
    delivered = ledger.delivered()
    had = delivered.titled | delivered.whole
    gone = had.keys() - index.entries_by_key(had).keys()
    if gone:
        new = {(index.kind_of(r.id), r.title): r.key for r in index.titles() if r.key not in had}
        old = {(key.partition("/")[0], had[key].partition(" ")[2]): key for key in gone}
        ledger.rename({old[same]: new[same] for same in old.keys() & new.keys()})
