"""A rule as the guard needs it."""

from __future__ import annotations

from pathrule_hooks.fast.frozen import Frozen
from pathrule_hooks.knowledge.scope import Scope


class Ban(Frozen):
    """One active constraint."""

    type: str
    pattern: str
    message: str


class GuardedRule(Frozen):
    key: str
    title: str
    is_strict: bool
    scope: Scope
    bans: list[Ban]
