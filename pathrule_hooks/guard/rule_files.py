"""The rulebook read from the files themselves, for when no index matches them."""

from __future__ import annotations

import time

from pathrule_hooks.guard.gaps import Gap, gaps_in, may_be_strict, may_constrain, words_in
from pathrule_hooks.guard.rulebook import Rulebook
from pathrule_hooks.knowledge.config import load_config
from pathrule_hooks.knowledge.guarded import Ban, GuardedRule
from pathrule_hooks.knowledge.items import Item, skipped_problems, try_load
from pathrule_hooks.knowledge.kinds import HOME, RULE
from pathrule_hooks.knowledge.scope import Scope
from pathrule_hooks.knowledge.sources.source import KnowledgeFile, Listing

# Of CPU time. A busy machine must still finish within the time that a client gives a hook.
_SECONDS = 3.0


def from_files(scan: Listing, root: str) -> Rulebook:
    config, rules, gaps = load_config(scan), [], []
    problems = skipped_problems(scan)
    strict, advisory = _candidates(scan) if config.enabled else ([], [])
    deadline = time.process_time() + _SECONDS
    for done, file in enumerate(strict + advisory):
        if time.process_time() > deadline:
            unread = len(strict) + len(advisory) - done
            cause = f"{unread:,} rules are unread until the index is built. Try again shortly."
            gaps.append(Gap(HOME, 0, cause, done < len(strict), done < len(strict)))
            break
        item, found = try_load(file, root)
        problems += found
        if item and item.is_approved and item.active_constraints:
            rules.append(_guarded(item))
    gaps += gaps_in([str(problem) for problem in problems], root)
    approvals = sorted(config.require_approval)
    return Rulebook(config.enabled, config.protect_knowledge, approvals, rules, gaps)


def _candidates(scan: Listing) -> tuple[list[KnowledgeFile], list[KnowledgeFile]]:
    """The rules that may have constraints. Searching a file is far quicker than parsing it."""
    strict: list[KnowledgeFile] = []
    advisory: list[KnowledgeFile] = []
    for file in scan.files():
        text = words_in(file.path) if file.kind == RULE else b""
        if text is None or may_constrain(text):
            (strict if text is None or may_be_strict(text) else advisory).append(file)
    return strict, advisory


def _guarded(item: Item) -> GuardedRule:
    bans = [Ban(one.type, one.pattern, one.explanation) for one in item.active_constraints]
    return GuardedRule(item.key, item.title, item.strict, Scope.of(item.paths), bans)
