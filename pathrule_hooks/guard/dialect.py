"""Rewrites a pattern for the `regex` package, so that it means what it means to `re`.

Rules are written and validated as `re` patterns, but only `regex` can stop a search. Given the
same text, `regex` takes `a{e}` for a fuzzy match and `[[:alpha:]]` for a POSIX class, and it
counts other characters as letters and as spaces.
"""

import re
from dataclasses import dataclass

# `regex` compiles `a{3}` as `aaa`, and nothing can interrupt that. This length takes a second.
MAX_LENGTH = 200_000

_WORD = r"[\pL\pN_]"
_CLASSES = {r"\w": _WORD, r"\W": r"[^\pL\pN_]", r"\s": r"[\s\x1c-\x1f]", r"\S": r"[^\s\x1c-\x1f]"}
_BOUNDARIES = {
    r"\b": f"(?:(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))",
    r"\B": f"(?:(?<={_WORD})(?={_WORD})|(?<!{_WORD})(?!{_WORD}))",
}
_CHARACTER = r"\\(?:N\{[^}]*\}|x..|u.{4}|U.{8}|.)|."
_SET_MEMBER = re.compile(f"({_CHARACTER})(?:-({_CHARACTER}))?", re.DOTALL)
_TOKENS = rf"""
    (?P<comment>\(\?\#(?:\\.|[^)])*\))
  | (?P<flags>\(\?(?P<on>[a-z]+)\))
  | (?P<open>\((?:\?(?P<added>[a-z]*)(?:-(?P<removed>[a-z]+))?:)?)
  | (?P<close>\))
  | (?P<set>\[(?P<negation>\^?+)(?P<members>\]?(?:\\.|[^\]])*)\])
  | (?P<repeat>\{{(?!\}})(?P<least>[0-9]*)(?:,[0-9]*)?\}})
  | (?P<character>{_CHARACTER})
"""
TOKEN = re.compile(_TOKENS, re.VERBOSE | re.DOTALL)
_VERBOSE_GAP = re.compile(r"(?:[ \t-\r]|#(?:\\.|[^\n])*)+", re.DOTALL)
# Version 1 has sets inside sets. It would also match `ß` with `ss`, which `-f` turns off.
_PREFIX = "(?V1)(?-f)"


class PatternTooLong(Exception):
    """With its repeats written out, the pattern would be longer than `MAX_LENGTH`."""


@dataclass
class _Group:
    """A group that is open. Its lengths are those with every repeat written out."""

    flags: set[str]
    length: int = 0
    last_item_length: int = 0

    def add(self, length: int) -> None:
        self.length += length
        self.last_item_length = length
        if self.length > MAX_LENGTH:
            raise PatternTooLong


def translate(pattern: str) -> str:
    """Return the `regex` pattern that matches what a valid `re` pattern does."""
    pieces, groups, at = [_PREFIX], [_Group(set())], 0
    while at < len(pattern):
        if "x" in groups[-1].flags and (gap := _VERBOSE_GAP.match(pattern, at)):
            pieces.append(" ")
            at = gap.end()
        elif token := TOKEN.match(pattern, at):
            pieces.append(_rewritten(token, groups[-1].flags))
            _track(groups, token, len(pieces[-1]))
            at = token.end()
    return "".join(pieces)


def _rewritten(token: re.Match[str], flags: set[str]) -> str:
    text = token[0]
    if token["comment"]:
        return "(?#)"
    if token["set"]:
        members = (
            "-".join(_set_member(end, flags) for end in ends if end)
            for ends in _SET_MEMBER.findall(token["members"])
        )
        return f"[{token['negation']}{''.join(members)}]"
    if text == "{" or text.isspace():
        return f"\\{text}"
    return text if "a" in flags else _CLASSES.get(text) or _BOUNDARIES.get(text, text)


def _set_member(character: str, flags: set[str]) -> str:
    if len(character) == 1:
        return re.escape(character)
    return character if "a" in flags else _CLASSES.get(character, character)


def _track(groups: list[_Group], token: re.Match[str], length: int) -> None:
    """Update the open groups' flags and lengths for one more token."""
    group = groups[-1]
    if token["flags"]:
        group.flags.update(token["on"])
    elif token["open"]:
        added, removed = set(token["added"] or ""), set(token["removed"] or "")
        if "u" in added:
            removed.add("a")
        groups.append(_Group((group.flags | added) - removed, length))
    elif token["close"]:
        groups.pop()
        groups[-1].add(group.length + length)
    elif token["repeat"]:
        group.add(group.last_item_length * int(token["least"] or 0))
    elif not token["comment"]:
        group.add(length)
