"""The instruction files and skills that a client shows the model by itself."""

import os
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pathrule_hooks.clients.calls import ToolCall
from pathrule_hooks.clients.event import Event
from pathrule_hooks.clients.files import existing_files


@dataclass(frozen=True)
class LoadedFile:
    # The file's real path.
    path: str
    # How many bytes are loaded, if the client cuts the file short.
    limit: int | None = None


@dataclass(frozen=True)
class Loaded:
    files: Sequence[LoadedFile] = ()
    # The names of the skills that the client lists.
    skills: Sequence[str] = ()
    # Files that the client has opened, and may open again by itself after a compaction.
    opened: Sequence[str] = ()


class Loader:
    """Predicts what a client loads. A doubtful file is left out, so that we send it ourselves."""

    def __init__(self, start: str, known: Container[str] = ()) -> None:
        self._given_start = start
        # The real paths of files that the context has already, which need not be reported again.
        self.known = known

    @cached_property
    def start(self) -> str:
        """The real path of the folder that the session started in."""
        return os.path.realpath(self._given_start)

    def at_start(self, event: Event, opened: Sequence[str]) -> Loaded:
        """Return what a new, resumed or compacted context gets.

        `opened` lists the files that were opened before a compaction, the latest first.
        """
        return Loaded()

    def is_opted_out(self, event: Event) -> bool:
        """Return whether a setting asks that this context start without instruction files."""
        return False

    def on_event(self, event: Event, call: ToolCall | None) -> Loaded:
        """Return what is loaded with a prompt, or with the tool call that has just run."""
        return Loaded()

    def on_reading(self, path: str) -> Loaded:
        """Return what would be loaded if the client's own read tool opened this file."""
        return Loaded()

    def unknown_files(self, paths: Iterable[str]) -> list[str]:
        return existing_files(path for path in paths if path not in self.known)


def as_loaded(paths: Iterable[str]) -> list[LoadedFile]:
    """Return each existing file once, under its real path."""
    real_paths = dict.fromkeys(map(os.path.realpath, existing_files(paths)))
    return [LoadedFile(path) for path in real_paths]
