"""`imports.json`: each source's digest at its last import, and the files written from it."""

from pathlib import Path
from typing import Any

import orjson

from pathrule_hooks.authoring import destinations
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.formats.finding import InstructionFile, digest, find_sources
from pathrule_hooks.knowledge.kinds import HOME, IMPORTS
from pathrule_hooks.knowledge.problems import Problem, Unreadable
from pathrule_hooks.knowledge.text import read_text
from pathrule_hooks.knowledge.workspace import is_inside


class Manifest:
    def __init__(self, root: str) -> None:
        self._root = root
        self._path = Path(root, HOME, IMPORTS)
        self.sources: dict[str, Any] = {}
        try:
            if self._path.exists():
                self.sources = orjson.loads(read_text(self._path).text)["sources"]
            is_sound = all(map(self._is_sound, self.sources.values()))
        except (ValueError, LookupError, TypeError, AttributeError, Unreadable):
            is_sound = False
        if not is_sound:
            raise PathruleError(f"{HOME}/{IMPORTS} is damaged", "Restore it from git.")

    def gone(self, sources: list[InstructionFile]) -> list[str]:
        return sorted(self.sources.keys() - {source.path for source in sources})

    def save(self) -> None:
        options = orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS | orjson.OPT_APPEND_NEWLINE
        data = orjson.dumps({"version": 1, "sources": self.sources}, option=options)
        destinations.save(self._root, self._path, data)

    def _is_sound(self, entry: Any) -> bool:
        """Import overwrites and deletes these files, so they must all be knowledge."""
        home = str(self._path.parent.resolve())
        files = (f"{self._root}/{file}" for file, _ in entry["files"].items())
        return bool(entry["digest"]) and all(is_inside(home, file) for file in files)


def changed_sources(root: str) -> list[Problem]:
    manifest = Manifest(root)
    sources = (
        [s for s in find_sources(root) if s.path in manifest.sources] if manifest.sources else []
    )
    causes = dict.fromkeys(manifest.gone(sources), "it has gone")
    for source in sources:
        try:
            if digest(source.text()) != manifest.sources[source.path]["digest"]:
                causes[source.path] = "it has changed"
        except PathruleError:
            causes[source.path] = "it has become unreadable"
    return [
        Problem(path, 0, f"{cause} since it was imported. Run `pathrule import`.")
        for path, cause in causes.items()
    ]
