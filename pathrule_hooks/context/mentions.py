"""The paths that a prompt names: `@file`, backticks, stack traces and bare file names."""

from __future__ import annotations

import os

from pathrule_hooks.index.reader import Index
from pathrule_hooks.knowledge.scope import fold
from pathrule_hooks.knowledge.workspace import relative_to
from pathrule_hooks.shell.machine import usable_path

_MAX_CANDIDATES = 40
_MAX_NAMESAKES = 5
# Without a slash, only its ending tells a file that is yet to be made from `json.loads`.
_EXTENSIONS = """
c cc cpp cs css go h html java js json jsx kt md mjs php proto py rb rs scss sh sql svelte swift tf
toml ts tsx txt vue xml yaml yml
""".split()
_BREAKS = dict.fromkeys(map(ord, "\"'<>|,;=“”‘’，。：；（）「」？！、"), " ")


def mentioned_paths(text: str, root: str, cwd: str, index: Index) -> list[str]:
    found: list[str] = []
    names: list[str] = []
    for word, is_marked in list(_candidates(text).items())[:_MAX_CANDIDATES]:
        path = _existing(word, root, cwd)
        if path is None and "/" not in word:
            names.append(word)
        if path is None and ("/" in word or (is_marked and word.rpartition(".")[2] in _EXTENSIONS)):
            path = _planned(word, root, cwd)
        found += [path] if path else []
    for name in names:
        namesakes = index.attached_paths([fold(name)])
        found += namesakes if len(namesakes) <= _MAX_NAMESAKES else []
    return list(dict.fromkeys(found))


def _candidates(text: str) -> dict[str, bool]:
    """Words that may be paths, and whether the writer marked each as one."""
    words: dict[str, bool] = {}
    for position, span in enumerate(text.replace("```", " ").split("`")):
        if position % 2 and " " in span and "/" in span and "\n" not in span:
            words[usable_path(span)] = False
        tokens = span.translate(_BREAKS).replace("](", " ").split()
        # Chinese and Japanese put no space around a path.
        tokens += [run for token in tokens if not token.isascii() for run in _latin_runs(token)]
        for token in tokens:
            is_marked = bool(position % 2) or token.startswith("@")
            word = _trimmed(token)
            is_named_file = word.endswith("file") and word[0].isupper() and len(word) > 4
            if word and (is_marked or "/" in word or "." in word or is_named_file):
                words[word] = words.get(word, False) or is_marked
    return words


def _latin_runs(token: str) -> list[str]:
    return "".join(character if character < "\u3000" else " " for character in token).split()


def _trimmed(token: str) -> str:
    if "://" in token and not token.lstrip("(").startswith("file://"):
        return ""
    word = token.replace("file://", "").replace("\\", "/").lstrip("@*").partition("#")[0]
    if word[1:3] == ":/":
        word = word[2:]
    word = word.partition(":")[0].rstrip(".!?*")
    if "." in word.rpartition("/")[2]:
        # Brackets are literal inside a path, but not around it: `(cart.py)`, `cart.ts(3`.
        folder, slash, name = word.rpartition("/")
        stem, dot, ending = name.rpartition(".")
        word = folder + slash + stem + dot + ending.partition("(")[0]
    for opening, closing in ("()", "[]"):
        if word[:1] == opening and word.find(closing) in (-1, len(word) - 1):
            word = word[1:]
        if word.count(closing) > word.count(opening):
            word = word.removesuffix(closing)
    return usable_path(word) if len(word) < 1000 and word.strip("./") else ""


def _existing(word: str, root: str, cwd: str) -> str | None:
    tries = [os.path.join(cwd, word), f"{root}/{word}"]
    parts = word.split("/")
    if word.startswith("/") and "node_modules" not in parts and "site-packages" not in parts:
        # A stack trace from a container or from CI has its own prefix.
        tries += [f"{root}/{'/'.join(parts[at:])}" for at in range(2, min(len(parts) - 1, 8))]
    elif parts[0] in ("a", "b") and parts[1:]:
        tries.append(f"{root}/{word[2:]}")  # as in a diff
    for path in tries:
        if os.path.lexists(path) and (inside := relative_to(root, path)):
            return inside
    return None


def _planned(word: str, root: str, cwd: str) -> str | None:
    """A file that is yet to be made: under the working folder, unless it starts from the root."""
    first = word.partition("/")[0]
    from_root = not os.path.isdir(f"{cwd}/{first}") and os.path.isdir(f"{root}/{first}")
    return relative_to(root, os.path.join(root if from_root else cwd, word))
