"""The vectors of one index's items: making those that are missing, and comparing a text to them."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from pathrule_hooks.deadlines import has_passed
from pathrule_hooks.index.semantic.loader import load_model
from pathrule_hooks.index.semantic.model_files import NoModel, find_model
from pathrule_hooks.index.semantic.store import load_vectors, save_vectors, store_path
from pathrule_hooks.index.snapshot import Snapshot
from pathrule_hooks.knowledge.config import Semantic
from pathrule_hooks.knowledge.file_versions import file_version

if TYPE_CHECKING:
    from pathrule_hooks.index.semantic.model import Matrix

_SECONDS_PER_SAVE = 1.0
# A command that ranks first embeds this many items at most, which takes about two seconds.
_FEW_MISSING = 64


class Vectors:
    """Threads may share it. An item with no vector yet is ranked by words alone."""

    def __init__(self, snapshot: Snapshot, settings: Semantic, earlier: "Vectors | None") -> None:
        """`earlier` is of the index before an edit, whose vectors need not be read again."""
        self._snapshot = snapshot
        self._settings = settings
        self._lock = threading.Lock()
        # By key. The vector of a text that is not English is empty.
        self._known: dict[str, bytes] = earlier._known.copy() if earlier else {}
        self._store_version = 0
        self._matrix: Matrix | None = None

    def prepare(self, texts: Iterable[str]) -> None:
        """Start to compare the texts that `similarities` will be asked about. It loads nothing."""
        if matrix := self._matrix:
            for text in texts:
                matrix.compare(text)

    def similarities(self, text: str, items: Iterable[int], least: float) -> dict[int, float]:
        """Return, by id, a text's cosine with these items and with all that reach `least`."""
        matrix = self._current_matrix()
        return matrix.cosines(text, items, least) if matrix else {}

    def can_build(self) -> bool:
        """Return whether there is a model to make vectors with. It loads nothing."""
        try:
            return bool(find_model(self._settings))
        except NoModel:
            return False

    def missing(self) -> list[int]:
        """Return the ids of the items whose vectors have yet to be made."""
        self._catch_up()
        return [item for item, key in self._keys.items() if key not in self._known]

    def build(
        self, deadline: float | None = None, progress: Callable[[list[int]], Iterable[int]] = iter
    ) -> bool:
        """Make the missing vectors, and return False if the deadline came first.

        Raises `NoModel`.
        """
        model = load_model(find_model(self._settings))
        made: dict[str, bytes] = {}
        next_save = time.monotonic() + _SECONDS_PER_SAVE
        try:
            for item in progress(self.missing()):
                if made and has_passed(deadline):
                    return False
                key = self._keys[item]
                if key not in made and key not in self._known:
                    made[key] = model.embed(self._snapshot.database.content(item)["gist"])
                if has_passed(next_save):
                    self._add(made)
                    made, next_save = {}, time.monotonic() + _SECONDS_PER_SAVE
            return True
        finally:
            self._add(made)

    def build_if_few(self) -> None:
        """Make the missing vectors if that is quick, as it is after an edit."""
        if self.can_build() and 0 < len(self.missing()) <= _FEW_MISSING:
            with suppress(NoModel):
                self.build()

    def _current_matrix(self) -> "Matrix | None":
        """Return the vectors that are made so far, if there are any and the model is there."""
        try:
            files = find_model(self._settings)
            self._catch_up()
            if not any(self._known.values()):
                return None
            model = load_model(files)
        except NoModel:
            return None
        with self._lock:
            if self._matrix is None:
                own = {item: v for item, key in self._keys.items() if (v := self._known.get(key))}
                self._matrix = model.matrix_of(own) if own else None
            return self._matrix

    @cached_property
    def _keys(self) -> dict[int, str]:
        return {item: own.gist_key for item, own in self._snapshot.tables.outlines.items()}

    def _catch_up(self) -> None:
        """Read what the store has gained, perhaps from another process."""
        with self._lock:
            version = file_version(store_path())
            if version != self._store_version:
                keys = self._keys.values()
                kept = {key: self._known[key] for key in keys if key in self._known}
                found = load_vectors({*keys}.difference(kept))
                self._known, self._store_version = kept | found, version
                if found:
                    self._matrix = None

    def _add(self, vectors: dict[str, bytes]) -> None:
        if vectors:
            save_vectors(vectors)
            with self._lock:
                self._known, self._matrix = self._known | vectors, None
