"""The Source seam, and one look at several sources together."""

from __future__ import annotations

from pathrule_hooks.fast.fingerprints import fingerprint
from pathrule_hooks.fast.frozen import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from pathrule_hooks.knowledge.items import Item


class KnowledgeFile(Frozen):
    source: Source
    kind: str
    name: str
    path: str
    # Changes whenever the item might read differently.
    stamp: int


class Skipped(Frozen):
    path: str
    # It follows "it", as in "cannot be listed".
    cause: str


class Source:
    """One look at a place that has items. Every hook takes that look, so it only calls `stat`."""

    configs: Sequence[str] = ()
    # What may hold knowledge but could not be looked at, and what plainly holds none.
    skipped: Sequence[Skipped] = ()
    ignored: Sequence[str] = ()

    def signature(self) -> str:
        """Changes whenever a file is added, removed, renamed or written."""
        raise NotImplementedError

    def files(self) -> list[KnowledgeFile]:
        raise NotImplementedError

    def load(self, file: KnowledgeFile) -> Item:
        """Read one item, or raise `Unreadable`. It runs only for a file that has changed."""
        raise NotImplementedError


class Listing:
    def __init__(self, root: str | None, sources: Sequence[Source]) -> None:
        self.root = root
        self.sources = sources
        self.configs = [path for source in sources for path in source.configs]
        self.skipped = [found for source in sources for found in source.skipped]
        self.ignored = [path for source in sources for path in source.ignored]

    def signature(self) -> str:
        return fingerprint("\n".join([source.signature() for source in self.sources]))

    def files(self) -> list[KnowledgeFile]:
        found = [file for source in self.sources for file in source.files()]
        return sorted(found, key=lambda file: file.path)
