"""The `proposed/` folder: what waits, what it was based on, and what was turned down."""

import hashlib
from pathlib import Path

from pathrule_hooks.authoring import destinations
from pathrule_hooks.knowledge.items import Item
from pathrule_hooks.knowledge.kinds import FOLDERS, PROPOSED
from pathrule_hooks.knowledge.text import one_line

# `NAME~1.md` is an earlier proposal for NAME. It still waits, so nothing is lost.
_EARLIER = "~"


def propose(root: str | None, item: Item, text: str, base: str) -> Path:
    """Leave `text` for a person to review. `base` is the approved text that it changes, if any."""
    path = destinations.file_for(root, item.kind, item.name, proposed=True)
    # It ignores itself, so a proposal is never committed by `git add -A`.
    destinations.save(root, _folder(root, item.kind) / ".gitignore", b"*\n")
    if path.exists() and path.read_bytes() != text.encode():
        names = (path.with_stem(f"{path.stem}{_EARLIER}{n}") for n in range(1, 1_000_000))
        earlier = next(name for name in names if not name.exists())
        path.rename(earlier)
        if base_file(path).exists():
            base_file(path).rename(base_file(earlier))
    destinations.save(root, base_file(path), base.encode())
    destinations.save(root, path, text.encode())
    return path


def target_name(root: str | None, proposal: Item) -> str:
    """The name of the item that a proposal would become or change."""
    folder = _folder(root, proposal.kind) / FOLDERS[proposal.kind]
    file = Path(proposal.file)
    name = file.relative_to(folder).with_suffix("") if file.is_relative_to(folder) else None
    if name is None or name.name.lower() == "skill":
        return proposal.name
    return str(name).rpartition(_EARLIER)[0] or str(name)


def base_file(proposal: Path) -> Path:
    return proposal.with_name(f".{proposal.stem}.base")


def discard(proposal: Path) -> None:
    proposal.unlink()
    base_file(proposal).unlink(missing_ok=True)


def rejection_file(root: str | None, proposal: Item, changed: Item | None) -> Path:
    """Named for what the proposal says, so that a new title or trigger does not disguise it."""
    if changed is None or _body(proposal) != _body(changed):
        said: object = _body(proposal)
    elif _force(proposal) != _force(changed):
        said = (changed.name, _force(proposal))
    else:
        said = (
            changed.name,
            proposal.title,
            proposal.summary,
            proposal.triggers,
            proposal.priority,
        )
    digest = hashlib.sha256(repr(said).encode()).hexdigest()[:16]
    return _folder(root, proposal.kind) / ".rejected" / f"{proposal.kind}-{digest}.md"


def is_same_advice(one: Item, other: Item) -> bool:
    return _body(one) == _body(other)


def _body(item: Item) -> str:
    return one_line(item.body).casefold()


def _force(item: Item) -> object:
    return item.paths, item.strict, [(found.type, found.pattern) for found in item.constraints]


def _folder(root: str | None, kind: str) -> Path:
    return destinations.home_of(root, kind) / PROPOSED
