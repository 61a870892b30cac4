"""Looking at many files quickly. In a large workspace this is most of a hook's work."""

import os
import time
from stat import S_ISREG

from pathrule_hooks import folders
from pathrule_hooks.fast.atomic import replace_file

# From this many names on, reading a saved listing is quicker than making one.
_LARGE_FOLDER = 1500
# A folder can change again within one tick of its file system's clock, and look the same.
_SETTLED_NS = 2_000_000_000


def stamp_of(path: str) -> int:
    """Moves with every write, since ctime cannot be set back. 0 if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return 0
    return status.st_ctime_ns + status.st_size + status.st_ino


def names_in(folder: int, status: os.stat_result) -> list[str]:
    """The names in an open folder, sorted. A large one is listed again only when it changes."""
    # Beside the indexes, so that it is pruned with them.
    saved = f"{folders.current().cache}/indexes/{status.st_dev}-{status.st_ino}.names"
    try:
        with open(saved, "rb") as stream:
            changed_at, *names, end = os.fsdecode(stream.read()).split("/")
        if changed_at == end == str(status.st_ctime_ns):
            return names
    except (OSError, ValueError):
        pass
    is_settled = time.time_ns() - status.st_ctime_ns > _SETTLED_NS
    names = sorted(os.listdir(folder))
    if len(names) >= _LARGE_FOLDER and is_settled:
        listing = "/".join([str(status.st_ctime_ns), *names, str(status.st_ctime_ns)])
        try:
            replace_file(saved, os.fsencode(listing), 0o600)
        except OSError:
            pass
    return names


def plain_stamps(folder: int, names: list[str]) -> list[int]:
    """The stamp of each ordinary `.md` file in an open folder, and 0 for any other name."""
    lstat = os.lstat
    try:
        return [
            status.st_ctime_ns + status.st_size + status.st_ino
            if name[-3:] == ".md"
            and name[0] != "."
            and S_ISREG((status := lstat(name, dir_fd=folder)).st_mode)
            else 0
            for name in names
        ]
    except OSError:
        return [0] * len(names)
