"""The files that an instruction file pulls in with `@`. Hooks ask too, so there is no `re`."""

from __future__ import annotations

import os

MAX_DEPTH = 5
_MAX_BYTES = 1024 * 1024
_MAX_IMPORTS = 200


def imports_of(path: str) -> list[str]:
    """Absolute paths, which need not exist."""
    try:
        if not os.path.isfile(path):
            return []
        with open(path, "rb", buffering=0) as stream:
            text = stream.read(_MAX_BYTES).decode("utf-8", "replace")
    except OSError:
        return []
    folder = os.path.dirname(os.path.realpath(path))
    return [os.path.normpath(os.path.join(folder, name)) for name in imported_names(text)]


def imported_names(text: str) -> list[str]:
    """As written, outside code and comments."""
    names: list[str] = []
    closer = ""
    for line in text.lstrip("\ufeff").split("\n") if "@" in text else ():
        bare = line.strip()
        if closer:
            closer = (
                "" if bare.startswith(closer) or (closer == "-->" and closer in bare) else closer
            )
        elif bare.startswith(("```", "~~~")) and "`" not in bare.lstrip("`"):
            closer = bare[: len(bare) - len(bare.lstrip(bare[0]))]
        elif bare.startswith("<!--"):
            closer = "" if "-->" in bare else "-->"
        elif "@" in line:
            words = " ".join(line.replace("\\ ", "\0").split("`")[::2]).split()
            names += [_name_in(word) for word in words if word[0] == "@"]
    return list(dict.fromkeys(filter(None, names)))[:_MAX_IMPORTS]


def _name_in(word: str) -> str:
    name = word[1:].partition("#")[0].rstrip(".,;:!?)*").replace("\0", " ")
    return name if name.isprintable() and len(name) < 1000 else ""
