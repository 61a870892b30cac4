"""What reading a script needs to know of the machine. The caller does the looking."""

from __future__ import annotations

from pathrule_hooks.fast.frozen import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Machine(Frozen):
    home: str
    exists: Callable[[str], bool]
    is_folder: Callable[[str], bool]

    def expand(self, word: str) -> str:
        for home in ("~", "$HOME", "${HOME}"):
            if word == home or word.startswith(f"{home}/"):
                word = self.home + word[len(home) :]
        return usable_path(word.removeprefix("$PWD/").removeprefix("${PWD}/"))


def usable_path(path: str) -> str:
    """The same path, without what the file system's functions would raise on."""
    path = path.replace("\0", "")
    return path if path.isascii() else path.encode("utf-8", "replace").decode()
