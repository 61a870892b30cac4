"""A hook's look at a large `.pathrule/`: only at the files that matter to this event.

Every event checks the config, the rules and the folders of the kinds, since any rule may have been
edited to apply here. A prompt checks all other files too, but past 2,000 it leaves them to a child,
and the next prompt gets the result. Past 1,000 rules, those count among the other files. Whoever
relies on an item then checks that one's file, and those of the rules for its paths.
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

    from pathrule_hooks.fast.locks import Lock
    from pathrule_hooks.knowledge.sources.source import KnowledgeFile, Watched

    # A folder, names in it with a NUL between, and the sum of their stamps.
    Batch = tuple[str, bytes, int]

# How far an event looks: at what binds, at what a prompt needs, or at everything.
BINDING, FOR_A_PROMPT, EVERYTHING = range(3)

_FORMAT = f"2/{__version__}"
# In files: what is always looked at in full, and the most that a prompt waits for.
_FEW, _MANY = 80, 2100
_MANY_RULES = 1000
_CHILD_WAIT = 2.0


class Glance(Source):
    """Stands in for `look`, which is only called once something has changed."""

    def __init__(self, root: str, look: Callable[[str], Source], reach: int) -> None:
        self._root = root
        self._look = look
        self._source: Source | None = None
        # Beside the indexes, so that it is pruned with them.
        self._path = f"{folders.current().cache}/indexes/{fingerprint(keeper_of(root))}.stamps"
        self._is_put_off = False
        try:
            self._signature = self._if_unchanged(reach)
        except (OSError, EOFError, ValueError, TypeError, MemoryError):
            self._signature = ""
        if not self._signature:
            self._real()

    def signature(self) -> str:
        return self._source.signature() if self._source else self._signature

    def look_closely(self) -> bool:
        is_new = self._source is None
        self._real()
        return is_new

    def look_later(self) -> None:
        if not self._is_put_off:
            return
        from pathrule_hooks.fast.children import start_detached

        def check_the_rest() -> None:
            if not all(map(_is_same, marshal.loads(self._read(with_rest=True)[1]))):
                os.unlink(self._path)

        lock = self._lock()
        try:
            if lock.try_acquire():
                start_detached(check_the_rest)
        except OSError:
            os.unlink(self._path)
        finally:
            lock.release()  # the child holds it through its own descriptor

    def files(self) -> list[KnowledgeFile]:
        return self._real().files()

    configs = property(lambda self: self._real().configs)
    skipped = property(lambda self: self._real().skipped)
    ignored = property(lambda self: self._real().ignored)

    def _real(self) -> Source:
        if self._source is None:
            self._source = self._look(self._root)
            self.is_partial = self.skips_rules = self._is_put_off = False
            _save(self._path, self._source)
        return self._source

    def _if_unchanged(self, reach: int) -> str:
        """The saved signature, or "" if something that this event looks at has changed."""
        head, _ = self._read(with_rest=False)
        version, signature, count, has_many_rules, batches = marshal.loads(head)
        if version != _FORMAT:
            return ""
        # A child tells of a change by removing the file.
        if reach == FOR_A_PROMPT and count > _MANY:
            self._is_put_off = os.access(os.path.dirname(self._path), os.W_OK)
        if self._is_put_off and not (self._wait_for_the_child() and os.path.exists(self._path)):
            return ""
        self.is_partial = reach == BINDING or self._is_put_off
        self.skips_rules = self.is_partial and has_many_rules
        if not self.is_partial:
            again, rest = self._read(with_rest=True)
            if again != head:
                return ""
            batches += marshal.loads(rest)
        return str(signature) if all(map(_is_same, batches)) else ""

    def _read(self, *, with_rest: bool) -> tuple[bytes, bytes]:
        with open(self._path, "rb", buffering=0) as stream:
            head = stream.read(min(int.from_bytes(stream.read(4)), 1 << 24))
            return head, stream.read() if with_rest else b""

    def _wait_for_the_child(self) -> bool:
        lock = self._lock()
        try:
            return lock.poll(_CHILD_WAIT)
        finally:
            lock.release()

    def _lock(self) -> Lock:
        from pathrule_hooks.fast.locks import Lock

        return Lock(f"{self._path}.lock")


def _is_same(batch: Batch) -> bool:
    folder, names, total = batch
    return sum_of_stamps(folder, names.split(b"\0")) == total


def _save(path: str, source: Source) -> None:
    from pathrule_hooks.fast.atomic import replace_file

    watched = [group for group in source.watched() if group.stamps]
    count = sum(len(group.stamps) for group in watched)
    has_many_rules = sum(len(group.stamps) for group in watched if group.is_rules) > _MANY_RULES
    always = [at for at in watched if at.is_layout or (at.is_rules and not has_many_rules)]
    try:
        if count <= _FEW:
            os.unlink(path)
            return
        head = marshal.dumps((_FORMAT, source.signature(), count, has_many_rules, _batches(always)))
        rest = marshal.dumps(_batches([group for group in watched if group not in always]))
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        replace_file(path, len(head).to_bytes(4) + head + rest, 0o600)
    except OSError:
        pass


def _batches(watched: list[Watched]) -> list[Batch]:
    return [
        (at.folder, os.fsencode("\0".join(at.stamps)), sum(at.stamps.values())) for at in watched
    ]
