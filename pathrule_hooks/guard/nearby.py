"""Among thousands of rules, looking only at the files of those that a call could break."""

from __future__ import annotations

from pathrule_hooks.index.fresh import open_if_current
from pathrule_hooks.index.reader import IndexDamaged
from pathrule_hooks.index.scan import Scan
from pathrule_hooks.knowledge.scope import segments_of
from pathrule_hooks.knowledge.sources.source import Source


def have_changed(root: str, home: Source, paths: list[str]) -> bool:
    """In doubt, they have."""
    index = open_if_current(Scan(root, home))
    if index is None:
        return True
    try:
        # Opening it takes a full look if the index knows of a change that `home` did not.
        numbers = index.rules_above(map(segments_of, ["", *paths]))
        return not home.is_partial or index.has_changed(numbers, "")
    except IndexDamaged:
        return True
    finally:
        index.close()
