"""Looking at many files quickly. In a large workspace this is most of a hook's work."""

import os
import time
from stat import S_ISREG
from zlib import crc32

from pathrule_hooks import folders
from pathrule_hooks.fast.atomic import replace_file

# From this many names on, reading a saved listing is quicker than making one.
_LARGE_FOLDER = 1500
# A file or folder can change again within one tick of its file system's clock, and look the same.
# The longest tick is FAT's two seconds, and the kernel's clock can lag a little behind ours.
_SETTLED_NS = 2_050_000_000
# Every time on a file system with a coarse clock is a multiple of this.
_COARSE_NS = 10_000_000
# No larger file is read as knowledge.
_SUMMED_BYTES = 1024 * 1024


def stamp_of(path: str) -> int:
    """Moves with every write, since ctime cannot be set back. 0 if there is no such file."""
    try:
        return _stamp(os.stat(path), path)
    except OSError:
        return 0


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
        stamps = [
            status.st_ctime_ns + status.st_size + status.st_ino
            if name[-3:] == ".md"
            and name[0] != "."
            and S_ISREG((status := lstat(name, dir_fd=folder)).st_mode)
            else 0
            for name in names
        ]
        # One file shows what clock the folder has, so a fine clock costs nothing for each.
        if not any(stamps) or status.st_ctime_ns % _COARSE_NS:
            return stamps
        settled = time.time_ns() - _SETTLED_NS
        return [
            _stamp(lstat(name, dir_fd=folder), name, folder) if stamp >= settled else stamp
            for name, stamp in zip(names, stamps, strict=True)
        ]
    except OSError:
        return [0] * len(names)


def _stamp(status: os.stat_result, path: str, folder: int | None = None) -> int:
    """Until a coarse clock has ticked, the text counts too. The stamp then moves one last time."""
    changed_at = status.st_ctime_ns
    stamp = changed_at + status.st_size + status.st_ino
    is_settled = changed_at % _COARSE_NS or time.time_ns() - changed_at > _SETTLED_NS
    if is_settled or not S_ISREG(status.st_mode):
        return stamp
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK, dir_fd=folder), "rb") as stream:
            return stamp + 1 + crc32(stream.read(_SUMMED_BYTES))
    except OSError:
        return stamp + 1
