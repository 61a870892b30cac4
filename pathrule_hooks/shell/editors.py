"""What `sed -i` and its like take out of a file and put in."""

from __future__ import annotations

from pathrule_hooks.shell.changes import Change
from pathrule_hooks.shell.machine import UNKNOWN
from pathrule_hooks.shell.options import Arguments

_MAX_EDITS = 200
_BACKUPS = (".bak", ".backup", ".orig", ".old", ".tmp")
# Stand-ins while a script is split at its delimiters. No real text holds a lone surrogate.
_BACKSLASH, _DELIMITER = "\udffe", "\udfff"


def edited_in_place(program: str, words: list[str]) -> tuple[list[str], list[Change]]:
    """The files, and the edits to each of them, which have no path yet."""
    if "awk" in program:
        arguments = Arguments(words, "-i -f -v -F")
        files = arguments.operands[not arguments.has("-f") :]
        return files if "inplace" in arguments.values("-i") else [], [Change("", "", "")]
    # A backup's suffix follows `-i` directly, or on BSD as a word that may be empty.
    plain = [_without_suffix(word) for word in words if word]
    is_sed = "sed" in program
    valued = "-e -f -l --expression --file" if is_sed else "-e -E -I -M -m -r"
    arguments = Arguments(plain, valued, in_order=not is_sed)
    if not arguments.has("-i --in-place"):
        return [], []
    scripts, files = arguments.values("-e --expression" if is_sed else "-e -E"), arguments.operands
    if is_sed and files[1:] and files[0] in _BACKUPS:
        files = files[1:]
    if not scripts and not arguments.has("-f --file"):
        scripts, files = files[:1], files[1:]
    edits = _edits("\n".join(scripts).replace(UNKNOWN, "").replace("\\\\", _BACKSLASH))
    return files, edits or [Change("", "", "")]


def _without_suffix(word: str) -> str:
    flags = word[1:].lstrip("pnElrszuaw0")
    return word[: len(word) - len(flags) + 1] if word[:1] == "-" and flags[:1] == "i" else word


def _edits(script: str) -> list[Change]:
    edits: list[Change] = []
    for _ in range(_MAX_EDITS):
        script = _without_address(script)
        if script[:1] in ("a", "i", "c"):
            text, _, script = script[1:].replace("\\\n", "\\n").partition("\n")
            edits.append(Change("", "", _literal(text.removeprefix("\\n").lstrip("\\ "))))
            continue
        if script[:1] == "s" and (pieces := _split(script[2:], script[1:2], 2)):
            old, new, script = pieces
            is_global = "g" in script[:3].partition(";")[0]
            old = _literal(old.lstrip("^").rstrip("$").replace("\\b", ""))
            edits.append(Change("", old, _literal(new), everywhere=is_global))
        ends = [at for at in (script.find(";"), script.find("\n")) if at >= 0]
        if not ends:
            break
        script = script[min(ends) + 1 :]
    return edits


def _without_address(script: str) -> str:
    for _ in range(2):
        script = script.lstrip("0123456789$,~+!{}; \t\n")
        if script[:1] == "/" and (pieces := _split(script[1:], "/", 1)):
            script = pieces[1]
    return script.lstrip("!{ \t\n")


def _split(text: str, delimiter: str, count: int) -> list[str]:
    if not delimiter or delimiter.isalnum():
        return []
    *pieces, rest = text.replace(f"\\{delimiter}", _DELIMITER).split(delimiter, count)
    whole = [piece.replace(_DELIMITER, delimiter) for piece in pieces]
    return [*whole, rest.replace(_DELIMITER, f"\\{delimiter}")] if len(pieces) == count else []


def _literal(text: str) -> str:
    text = text.replace("\\n", "\n").replace("\\t", "\t")
    return text.replace("\\", "").replace(_BACKSLASH, "\\")
