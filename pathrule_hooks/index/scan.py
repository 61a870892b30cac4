"""The table of sources, and one look at them all."""

from __future__ import annotations

import os
import time

from pathrule_hooks.knowledge.kinds import CONFIG, HOME
from pathrule_hooks.knowledge.sources.homes import personal_home, workspace_home
from pathrule_hooks.knowledge.sources.source import Listing, Source
from pathrule_hooks.knowledge.workspace import keeper_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def _in_place(root: str | None) -> Source | None:
    if root is None or not os.access(f"{keeper_of(root)}/{HOME}/{CONFIG}", os.F_OK):
        return None
    from pathrule_hooks.formats.in_place.source import InPlaceSource

    return InPlaceSource(root)


# Configs apply in this order.
SOURCES: list[Callable[[str | None], Source | None]] = [
    workspace_home,
    personal_home,
    _in_place,
]


class Scan(Listing):
    def __init__(self, root: str | None, home: Source | None = None) -> None:
        """`home` is a look at `.pathrule/` that has been taken already."""
        self.started_at = time.time()
        looks = (home if home and look is workspace_home else look(root) for look in SOURCES)
        super().__init__(root, [source for source in looks if source])


def full_scan(root: str | None) -> Scan:
    """For commands, which can wait for new files to be found."""
    scan = Scan(root)
    scan.survey()
    return scan
