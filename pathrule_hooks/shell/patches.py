"""The changes that a unified diff makes."""

from __future__ import annotations

from pathrule_hooks.shell.changes import Change
from pathrule_hooks.shell.machine import usable_path

_NO_FILE = "/dev/null"


def changes_in_diff(diff: str, is_reversed: bool) -> list[Change]:
    changes = []
    for section in f"\n{diff}".split("\n--- ")[1:]:
        first, second, *lines = [*section.split("\n"), ""]
        if not second.startswith("+++ "):
            continue
        body = [line for line in lines if line[:1] in (" ", "+", "-")]
        sides = [
            (_name(first), "\n".join([line[1:] for line in body if line[0] != "+"])),
            (_name(second[4:]), "\n".join([line[1:] for line in body if line[0] != "-"])),
        ]
        (source, old), (target, new) = reversed(sides) if is_reversed else sides
        changes.append(
            Change(source, None, None) if target == _NO_FILE else Change(target, old, new)
        )
    return changes


def _name(header: str) -> str:
    name = usable_path(header.partition("\t")[0].strip().strip('"'))
    return name[2:] if name.startswith(("a/", "b/")) else name
