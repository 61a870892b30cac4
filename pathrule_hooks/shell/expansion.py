"""Words to the arguments that a program gets, as far as the script itself gives the values."""

from __future__ import annotations

from pathrule_hooks.shell.machine import UNKNOWN
from pathrule_hooks.shell.script import UNSEEN
from pathrule_hooks.shell.tree import COMPUTED, PROCESS, TEXT, VARIABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.shell.tree import Allowance, Part, Word
    from pathrule_hooks.shell.walk import Shell, Walk


def text_of(parts: list[Part], shell: Shell, walk: Walk) -> str:
    """A word that is never split, such as a heredoc or the value of an assignment."""
    return "".join([_value(part, shell, walk) for part in parts])


def fields_of(word: Word, shell: Shell, walk: Walk) -> list[str]:
    if isinstance(word, str):
        return _without_braces(word, walk.running) if "{" in word else [word]
    fields: list[list[str]] = [[]]
    for part in word:
        value = _value(part, shell, walk)
        if part.is_quoted or part.kind == TEXT or UNKNOWN in value:
            fields[-1].append(value)
            continue
        # The dots keep a space at either end from being lost.
        pieces = f".{value}.".split()
        pieces[0] = pieces[0][1:]
        pieces[-1] = pieces[-1][:-1]
        if walk.running.spend(len(pieces) // 4):
            fields[-1] += pieces[:1] if pieces[0] else []
            fields += [[piece] if piece else [] for piece in pieces[1:]]
    whole = ["".join(field) for field in fields if field]
    if any(part.kind == TEXT and not part.is_quoted and "{" in part.text for part in word):
        return [choice for field in whole for choice in _without_braces(field, walk.running)]
    return whole


def _value(part: Part, shell: Shell, walk: Walk) -> str:
    if part.kind == TEXT:
        value = part.text
    elif part.kind == VARIABLE:
        known = shell.folder if part.text == "PWD" else shell.variables.get(part.text)
        value = f"{UNKNOWN}${part.text}" if known is None else known
    else:
        value = _result(part, shell, walk)
    return value if walk.running.spend(1 + len(value) // 500) else UNKNOWN


def _result(part: Part, shell: Shell, walk: Walk) -> str:
    count = len(walk.commands)
    output = walk.run(part.nodes, shell.copy(), UNSEEN, None, is_heard=True)
    if part.kind == COMPUTED:
        return UNKNOWN + part.text
    if output.is_whole and part.kind != PROCESS:
        return output.text.rstrip("\n")
    # The program's name stays, for a pattern such as `sh <\(curl`. Its arguments may be data.
    program = walk.commands[count].program[:100] if len(walk.commands) > count else ""
    stand_in = f"{UNKNOWN}{part.text}{program} …)"
    if part.kind == PROCESS:
        walk.files[stand_in] = output
    return stand_in


def _without_braces(word: str, allowance: Allowance) -> list[str]:
    finished, waiting = [], [word]
    while waiting and allowance.spend(1 + len(waiting[-1]) // 100):
        text = waiting.pop()
        comma = text.find(",", text.find("{") + 1)
        end = text.find("}", comma)
        start = text.rfind("{", 0, end)
        choices = text[start + 1 : end].split(",")
        if min(comma, start, end) < 0 or len(choices) < 2:
            finished.append(text)
        elif allowance.spend(len(choices) * (1 + len(text) // 100)):
            waiting += [text[:start] + choice + text[end + 1 :] for choice in reversed(choices)]
    return finished
