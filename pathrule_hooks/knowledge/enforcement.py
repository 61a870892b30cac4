"""Finds the rules that look enforced, but can never stop a call."""

import re

from pathrule_hooks.knowledge.constraint_types import TYPES, ForbidCommand
from pathrule_hooks.knowledge.item import Item

_LONGEST_PATTERN = 500
# Parts of a pattern that spell no word of a command: lookarounds, flags, sets, escapes and counts.
_NOT_SPELLED = re.compile(r"\(\?<?[!=][^)]*\)|\(\?[a-z]*[:)]|\[[^\]]*\]|\\[A-Za-z]|\{[\d,]*\}")
_INNERMOST_GROUP = re.compile(r"\(([^()]*)\)")
_MAX_CHOICES = 64
_TAKES_MESSAGE = re.compile(r"(?:git (?:.* )?commit|^commit|gh pr (?:create|edit))\b(.*)")
_TRAILER = re.compile(r"(?i)(?:co-authored|signed-off)-by|generated (?:with|by)\b")
_MESSAGE_OPTION = re.compile(r"-[a-z]*m|-[tb]|--(?:message|trailer|title|body)")
# A pattern may name one of these without its dashes.
_OPTION_NAMES = "no-verify no-gpg-sign amend all allow-empty-message no-edit fixup squash draft"


def enforcement_warnings(item: Item) -> list[str]:
    """Return a warning for a strict rule with no constraint, and for each pattern on a message."""
    # A constraint that is faulty or waits for review is reported as such.
    is_coming = item.faults or any(one.status == "proposed" for one in item.constraints)
    if item.strict and not item.active_constraints and not is_coming:
        return [
            "The rule is strict but has no constraint, so nothing is enforced. "
            f"To block a call, add one of these under `constraints`: {', '.join(TYPES)}."
        ]
    return [
        f"`{one.pattern}` could only match a message, which forbid_command does not read, so "
        "nothing is enforced. Use forbid_message, with a pattern for the message alone."
        for one in item.active_constraints
        if one.type == ForbidCommand.name and _only_matches_messages(one.pattern)
    ]


def _only_matches_messages(pattern: str) -> bool:
    """Return whether each alternative of a pattern needs words from a commit's or PR's message."""
    if len(pattern) > _LONGEST_PATTERN:
        return False
    text = _NOT_SPELLED.sub(lambda part: "(" if part[0].endswith(":") else " ", pattern)
    waiting = [f"({text})"]
    choices: list[str] = []
    while waiting:
        if len(waiting) + len(choices) > _MAX_CHOICES:
            return False
        text = waiting.pop()
        if group := _INNERMOST_GROUP.search(text):
            before, after = text[: group.start()], text[group.end() :]
            waiting += [before + choice + after for choice in group[1].split("|")]
        else:
            choices.append(text)
    return all(map(_needs_message, choices))


def _needs_message(choice: str) -> bool:
    """Return whether a pattern without groups has prose where only a message can stand."""
    text = " ".join(re.findall(r"(?:\\\.|[\w/&;-])+", choice))
    command = _TAKES_MESSAGE.search(text)
    if command is None:
        return _TRAILER.match(text) is not None
    if "&" in text or ";" in text:
        return False
    option = ""
    for word in command[1].split():
        is_prose = word not in _OPTION_NAMES and "/" not in word and "." not in word
        if word.startswith("-"):
            option = word
        elif _MESSAGE_OPTION.fullmatch(option) or (is_prose and not option):
            return True
    return False
