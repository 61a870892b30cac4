"""A hook's look at a large `.pathrule/`: only at the files that matter to this event.

Every event checks the config, the rules and the folders of the kinds, since any rule may have been
edited to apply here. A prompt checks all other files too. Past 2,000 files it leaves those to a
child, and the next prompt gets the result. Whoever serves an item checks that one's file as well.
"""

from __future__ import annotations

import marshal
import os

from pathrule_hooks import __version__, folders
from pathrule_hooks.fast.fingerprints import fingerprint
from pathrule_hooks.knowledge.sources.source import Source
from pathrule_hooks.knowledge.stamps import sum_of_stamps
from pathrule_hooks.knowledge.workspace import keeper_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from pathrule_hooks.knowledge.sources.source import KnowledgeFile, Watched

    # A folder, names in it with a NUL between, and the sum of their stamps.
    Batch = tuple[str, str, int]

# How far an event looks: at what binds, at what a prompt needs, or at everything.
BINDING, FOR_A_PROMPT, EVERYTHING = range(3)

_FORMAT = f"1/{__version__}"
# In files: what is always looked at in full, what a prompt waits for, and what two processes share.
_FEW, _MANY, _WORTH_SHARING = 80, 2100, 1300
_BATCH = 100
_SAME, _CHANGED = b".", b"!"
_CHILD_WAIT = 2.0


class Glance(Source):
    """Stands in for `look`, which is only called once something has changed."""

    def __init__(self, root: str, look: Callable[[str], Source], reach: int) -> None:
        self.root = root
        self._look = look
        self._source: Source | None = None
        # Beside the indexes, so that it is pruned with them.
        self._path = f"{folders.current().cache}/indexes/{fingerprint(keeper_of(root))}.stamps"
        self._batches: list[Batch] = []
        self._progress: int | None = None
        try:
            self._signature = self._begin(reach)
        except (OSError, EOFError, ValueError, TypeError):
            self._signature = ""

    def signature(self) -> str:
        if self._source is None and not (self._signature and self._is_unchanged()):
            self.look_closely()
        return self._source.signature() if self._source else self._signature

    def look_closely(self) -> bool:
        is_new = self._source is None
        self._real()
        return is_new

    def files(self) -> list[KnowledgeFile]:
        return self._real().files()

    configs = property(lambda self: self._real().configs)
    skipped = property(lambda self: self._real().skipped)
    ignored = property(lambda self: self._real().ignored)

    def _real(self) -> Source:
        if self._source is None:
            self._source, self.is_partial = self._look(self.root), False
            _save(self._path, self._source)
        return self._source

    def _begin(self, reach: int) -> str:
        """Set out what to check, and return the signature that holds if none of it has changed."""
        with open(self._path, "rb", buffering=0) as stream:
            head = stream.read(int.from_bytes(stream.read(4)))
            version, signature, binding_count, count, self._batches = marshal.loads(head)
            rest = stream.read() if reach != BINDING else marshal.dumps([])
        # A child tells of a change by removing the file.
        is_put_off = reach == FOR_A_PROMPT and count > _MANY
        is_put_off = is_put_off and os.access(os.path.dirname(self._path), os.W_OK)
        self.is_partial = reach == BINDING or is_put_off
        if version != _FORMAT or not isinstance(signature, str):
            return ""
        if is_put_off:
            return signature if self._put_off(rest) else ""
        self._batches += marshal.loads(rest)
        if (binding_count if reach == BINDING else count) > _WORTH_SHARING:
            self._share(lambda: None)
        return signature

    def _put_off(self, rest: bytes) -> bool:
        """Have a child check the rest, and say whether the last one found it unchanged."""
        from pathrule_hooks.fast.locks import Lock

        def check_the_rest() -> None:
            if not all(map(_is_same, marshal.loads(rest))):
                os.unlink(self._path)

        lock = Lock(f"{self._path}.lock")
        try:
            if not (lock.poll(_CHILD_WAIT) and os.path.exists(self._path)):
                return False
            self._share(check_the_rest)
        finally:
            lock.release()  # the child holds it through its own descriptor
        return True

    def _share(self, afterwards: Callable[[], None]) -> None:
        """A child starts at the front while the hook loads its code, and reports each batch."""
        from pathrule_hooks.fast.children import start_detached

        def check() -> None:
            for batch in self._batches:
                os.write(reports, _SAME if _is_same(batch) else _CHANGED)
            afterwards()

        self._progress, reports = os.pipe()
        os.set_blocking(self._progress, False)
        os.set_blocking(reports, False)
        start_detached(check)

    def _is_unchanged(self) -> bool:
        """Work from the back until that meets the child, so that nothing ever waits for it."""
        reports = b""
        while len(self._batches) > len(reports := reports + self._reported()):
            if _CHANGED in reports or not _is_same(self._batches.pop()):
                return False
        self._batches, self._progress = [], None
        return _CHANGED not in reports

    def _reported(self) -> bytes:
        try:
            return b"" if self._progress is None else os.read(self._progress, 4096)
        except BlockingIOError:
            return b""


def _is_same(batch: Batch) -> bool:
    folder, names, total = batch
    return sum_of_stamps(folder, names.split("\0")) == total


def _save(path: str, source: Source) -> None:
    from pathrule_hooks.fast.atomic import replace_file

    watched = source.watched()
    count = sum(len(group.stamps) for group in watched)
    binding = [group for group in watched if group.is_binding]
    try:
        if count <= _FEW:
            os.unlink(path)
            return
        counts = (sum(len(group.stamps) for group in binding), count)
        head = marshal.dumps((_FORMAT, source.signature(), *counts, _batches(binding)))
        rest = marshal.dumps(_batches([group for group in watched if not group.is_binding]))
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        replace_file(path, len(head).to_bytes(4) + head + rest, 0o600)
    except OSError:
        pass


def _batches(watched: list[Watched]) -> list[Batch]:
    runs = (
        (group, names[start : start + _BATCH])
        for group in watched
        for names in [list(group.stamps)]
        for start in range(0, len(names), _BATCH)
    )
    return [(at.folder, "\0".join(run), sum(map(at.stamps.__getitem__, run))) for at, run in runs]
