"""Making a rulebook: from the index if that matches the files, and never by waiting for one."""

from __future__ import annotations

from pathrule_hooks.guard.gaps import gaps_in
from pathrule_hooks.guard.rulebook import Rulebook
from pathrule_hooks.index.fresh import open_if_current
from pathrule_hooks.index.reader import Index, IndexDamaged
from pathrule_hooks.index.scan import Scan
from pathrule_hooks.knowledge.sources.source import Listing, Source


def load(files: Listing, home: Source, root: str) -> Rulebook:
    if (index := open_if_current(Scan(root, home))) is not None:
        try:
            return from_index(index, root)
        except IndexDamaged:
            pass
        finally:
            index.close()
    from pathrule_hooks.guard.rule_files import from_files

    return from_files(files, root)


def from_index(index: Index, root: str) -> Rulebook:
    rules = index.guarded_rules()
    gaps = gaps_in(index.problems, root)
    return Rulebook(index.enabled, index.protect_knowledge, index.require_approval, rules, gaps)
