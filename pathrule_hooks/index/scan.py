"""The table of sources, and one look at them all."""

from __future__ import annotations

import time

from pathrule_hooks.formats.in_place.source import InPlaceSource
from pathrule_hooks.knowledge.sources.homes import personal_home, workspace_home
from pathrule_hooks.knowledge.sources.source import Listing, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Configs apply in this order.
SOURCES: list[Callable[[str | None], Source]] = [
    workspace_home,
    personal_home,
    InPlaceSource,
]


class Scan(Listing):
    def __init__(self, root: str | None) -> None:
        self.started_at = time.time()
        super().__init__(root, [source(root) for source in SOURCES])


def full_scan(root: str | None) -> Scan:
    """For commands, which can wait for new files to be found."""
    scan = Scan(root)
    scan.survey()
    return scan
