"""What to suggest for a word that is not a command."""

import difflib
from collections.abc import Sequence

from pathrule_hooks.kinds import FOLDERS, kind_named

# Words that other tools use for the same job.
_USUAL_WORDS = {
    "list": ("ls", "items"),
    "read": ("show", "cat", "view", "get"),
    "add": ("new", "create", "write", "remember"),
    "archive": ("rm", "remove", "delete", "forget"),
    "search": ("find", "grep"),
    "check": ("lint", "validate", "verify"),
    "init": ("setup",),
    "status": ("info",),
    "session": ("log", "history"),
    "approve": ("accept",),
    "--version": ("version",),
}


def commands_meant_by(word: str, verbs: Sequence[str]) -> list[str]:
    """Return what to type after `pathrule` in place of this word, with the likeliest first."""
    word = word.lower()
    if kind := kind_named(word):
        return [f"list {FOLDERS[kind]}", f"add {kind}"]
    usual = [verb for verb, words in _USUAL_WORDS.items() if word in words]
    # Two, because a slip in `status` can be nearer to `stats`.
    return usual or difflib.get_close_matches(word, [*verbs, "help"], n=2)
