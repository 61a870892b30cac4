"""The plain text that a pattern's matches must hold. Looking for it is quicker than matching."""

import re
from functools import lru_cache

from pathrule_hooks.guard.dialect import TOKEN

# In characters. Beyond these, the work is left to matching, which has a time limit.
_MAX_TEXTS_LENGTH, _MAX_PATTERNS_LENGTH = 50_000, 100_000
# An ASCII character that stands for itself, bare or escaped.
_PLAIN = re.compile(r"[\w !\"#%&',/:;<=>@`~-]|\\[ -/:-@\[-`{-~]", re.ASCII)
# With an octal escape, a comment or verbose mode, a plain character may not stand for itself.
_UNCLEAR = re.compile(r"\\\d|\(\?#|\(\?[a-z]*x")


def possible_patterns(patterns: list[str], texts: list[str]) -> set[str]:
    """Return the patterns that may match in one of the texts, without compiling any."""
    if sum(map(len, texts)) > _MAX_TEXTS_LENGTH or sum(map(len, patterns)) > _MAX_PATTERNS_LENGTH:
        return set(patterns)
    text = _caseless("\n".join(texts))
    return {one for one in patterns for literal in required_literals(one) if literal in text}


@lru_cache(maxsize=4096)
def required_literals(pattern: str) -> tuple[str, ...]:
    """Return caseless texts of which each match holds one. They may be empty."""
    if _UNCLEAR.search(pattern):
        return ("",)
    # For each alternative, its runs of plain characters outside groups.
    branches, depth = [[""]], 0
    for token in TOKEN.finditer(pattern):
        text, runs = token[0], branches[-1]
        depth += bool(token["open"]) - bool(token["close"])
        if depth:
            continue
        if text == "|":
            branches.append([""])
        elif _PLAIN.fullmatch(text):
            runs[-1] += text[-1]
        elif token["repeat"] or text in ("*", "+", "?"):
            runs[-1:] = [runs[-1][:-1], ""]
        else:
            runs.append("")
    return tuple(_caseless(max(runs, key=len)) for runs in branches)


def _caseless(text: str) -> str:
    """Return a text in one letter case. `(?i)` can also match an `i` with the Turkish ones."""
    return text.replace("İ", "i").replace("ı", "i").casefold()
