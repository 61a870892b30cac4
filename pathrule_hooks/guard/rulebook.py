"""All that the guard needs to know of a workspace, and a saved copy of it.

The copy is for speed: most calls break nothing, and opening the index would be their main cost.
"""

from __future__ import annotations

import marshal

from pathrule_hooks import __version__, folders
from pathrule_hooks.fast.fingerprints import fingerprint
from pathrule_hooks.fast.frozen import Frozen
from pathrule_hooks.index.glance import BINDING, Glance
from pathrule_hooks.knowledge.guarded import Ban, GuardedRule
from pathrule_hooks.knowledge.scope import Scope
from pathrule_hooks.knowledge.sources.homes import personal_home, workspace_home
from pathrule_hooks.knowledge.sources.source import Listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from pathrule_hooks.guard.gaps import Gap

_FORMAT = f"1/{__version__}"


class Rulebook(Frozen):
    enabled: bool
    protect_knowledge: bool
    require_approval: list[str]
    rules: list[GuardedRule]
    gaps: list[Gap]


def rulebook_for(root: str, paths: Callable[[], list[str]]) -> Rulebook:
    """`paths` gives those that the call is about, from the root."""
    # No other source can carry constraints. One that comes to must be listed here too.
    home = Glance(root, workspace_home, BINDING)
    files = Listing(root, [home, personal_home(root)])
    signature = f"{_FORMAT}:{files.signature()}"
    # Beside the indexes, so that it is pruned with them.
    path = f"{folders.current().cache}/indexes/{fingerprint(root)}.rulebook"
    book = _saved(path, signature)
    if book and home.skips_rules:
        from pathrule_hooks.guard.nearby import have_changed

        book = None if have_changed(root, home, paths()) else book
    if book is None:
        from pathrule_hooks.guard.loading import load

        files.look_closely()
        signature = f"{_FORMAT}:{files.signature()}"
        book = load(files, home, root)
        # A fault may pass with no change to any file, so a book that has one is never kept.
        if not book.gaps:
            _save(path, signature, book)
    return book


def _saved(path: str, signature: str) -> Rulebook | None:
    try:
        with open(path, "rb", buffering=0) as stream:
            saved_for, enabled, protects, approvals, stored = marshal.loads(stream.read())
        rules = [
            GuardedRule(key, title, is_strict, Scope(*patterns), [Ban(*ban) for ban in bans])
            for key, title, is_strict, patterns, bans in stored
        ]
    except (OSError, EOFError, ValueError, TypeError):
        return None
    return Rulebook(enabled, protects, approvals, rules, []) if saved_for == signature else None


def _save(path: str, signature: str, book: Rulebook) -> None:
    from pathrule_hooks.fast.atomic import replace_file

    rules = [
        (
            *(rule.key, rule.title, rule.is_strict),
            (rule.scope.included, rule.scope.excluded),
            [(ban.type, ban.pattern, ban.message) for ban in rule.bans],
        )
        for rule in book.rules
    ]
    fields = (signature, book.enabled, book.protect_knowledge, book.require_approval, rules)
    try:
        replace_file(path, marshal.dumps(fields), 0o600)
    except OSError:
        pass
