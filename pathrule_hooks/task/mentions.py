"""The paths that a prompt names: `@file`, quotes, URLs, stack traces and bare file names."""

import os
import re

from pathrule_hooks.index.reader import Index
from pathrule_hooks.shell.machine import usable_path
from pathrule_hooks.task.partial_paths import completed_paths, is_file_name
from pathrule_hooks.task.spans import paths_in_url, spans_with_spaces
from pathrule_hooks.workspace.roots import relative_paths, relative_to

_MAX_CANDIDATES = 40
_MAX_SPANS = 20
_MAX_PATH_LENGTH = 1000
_WORD = re.compile(r"""[^\s`"'<>|,;=“”‘’，。：；（）「」？！、]+""")
# Chinese and Japanese put no space around a path. Their characters start at U+3000.
_LATIN_RUN = re.compile("[^\u3000-\U0010ffff]+")
# An expansion is longer than a prompt and all of it is meant, so it is read in pieces.
_LINES_PER_PIECE = 15
_MAX_LINES = 300
_MAX_LINE_LENGTH = 2000


def mentioned_paths(text: str, root: str, cwd: str, index: Index) -> list[str]:
    """Return the paths that a text names, from the root.

    A path that does not exist may be one that is yet to be made, or just a word with a slash.
    """
    found = []
    for written, meant in list(spans_with_spaces(text).items())[:_MAX_SPANS]:
        word = _bare_path(meant.strip("`"))
        if word and (path := _existing(word, root, cwd) or _in_existing_folder(word, root, cwd)):
            found.append(path)
            # Otherwise `docs/plan.md` would be taken from `design docs/plan.md` too.
            if " " in word:
                text = text.replace(written, " ")
    urls = [word.rpartition("](")[2] for word in _WORD.findall(text) if "://" in word]
    found += [path for url in urls[:_MAX_SPANS] if (path := _path_of_url(url, root))]
    partial = []
    for word, is_marked in list(_candidates(text).items())[:_MAX_CANDIDATES]:
        path = _existing(word, root, cwd)
        if path is None and not word.startswith(("/", "../", "~")):
            partial.append(word.removeprefix("./").removeprefix(".../").removeprefix("…/"))
        if path is None and ("/" in word or (is_marked and is_file_name(word))):
            path = _planned(word, root, cwd)
        if path:
            found.append(path)
    found += completed_paths(partial, root, index)
    with_link_targets = (real for path in found for real in relative_paths(root, f"{root}/{path}"))
    return list(dict.fromkeys(filter(None, with_link_targets)))


def paths_in_expansion(expansion: str, root: str, cwd: str, index: Index) -> list[str]:
    """Return the paths that the text of a command or a skill names."""
    lines = [line[:_MAX_LINE_LENGTH] for line in expansion.split("\n") if re.search("[/.`@]", line)]
    starts = range(0, min(len(lines), _MAX_LINES), _LINES_PER_PIECE)
    pieces = ("\n".join(lines[start : start + _LINES_PER_PIECE]) for start in starts)
    return [path for piece in pieces for path in mentioned_paths(piece, root, cwd, index)]


def _path_of_url(url: str, root: str) -> str | None:
    """Return the path in the workspace that a URL points to, if any."""
    found = paths_in_url(url)
    for word in filter(None, map(_bare_path, found.candidates)):
        path = relative_to(root, f"{root}/{word}")
        if not path:
            continue
        if found.is_repo_view:
            # The file may be on another branch.
            if os.path.lexists(f"{root}/{path}") or _in_existing_folder(path, root, root):
                return path
        # On any other site, `/api/billing` is a page. There only a file in a folder counts.
        elif "/" in path and os.path.isfile(f"{root}/{path}"):
            return path
    return None


def _candidates(text: str) -> dict[str, bool]:
    """Map each word that may be a path to whether backticks or an `@` mark it as one."""
    words: dict[str, bool] = {}
    for position, span in enumerate(text.replace("```", " ").split("`")):
        is_code = position % 2 == 1
        if is_code and " " in span and "/" in span and "\n" not in span:
            words[usable_path(span)] = False
        tokens = _WORD.findall(span.replace("](", " "))
        tokens += [run for word in tokens if not word.isascii() for run in _LATIN_RUN.findall(word)]
        for token in tokens:
            is_marked = is_code or token.startswith("@")
            word = token if token.isalpha() else _bare_path(token)
            is_like_makefile = word.endswith("file") and word[0].isupper()
            if word and (is_marked or "/" in word or "." in word or is_like_makefile):
                words[word] = words.get(word, False) or is_marked
    return words


def _bare_path(token: str) -> str:
    """Strip punctuation, a drive and a line number from a path. Return "" if it can be no path."""
    if "://" in token and not token.lstrip("(").startswith("file://"):
        return ""
    word = token.replace("file://", "").replace("\\", "/").lstrip("@*").partition("#")[0]
    word = re.sub("^.:(?=/)", "", word).partition(":")[0].rstrip(".!?*,;")
    if "." in os.path.basename(word):
        # A stack trace can have `cart.ts(3`.
        stem, dot, extension = word.rpartition(".")
        word = stem + dot + extension.partition("(")[0]
    # Brackets are literal inside a path, but not around it.
    for opening, closing in ("()", "[]"):
        if word.startswith(opening) and word.find(closing) in (-1, len(word) - 1):
            word = word[1:]
        if word.count(closing) > word.count(opening):
            word = word.removesuffix(closing)
    return usable_path(word) if len(word) < _MAX_PATH_LENGTH and word.strip("./") else ""


def _existing(word: str, root: str, cwd: str) -> str | None:
    """Return the existing path in the workspace that a word means, if any."""
    guesses = [os.path.join(cwd, word), f"{root}/{word}"]
    parts = word.split("/")
    if word.startswith("/") and "node_modules" not in parts and "site-packages" not in parts:
        # A stack trace from a container or from CI has its own prefix.
        guesses += [f"{root}/{'/'.join(parts[at:])}" for at in range(2, min(len(parts) - 1, 8))]
    elif word.startswith(("a/", "b/")):
        guesses.append(f"{root}/{word[2:]}")  # as in a diff
    for path in guesses:
        if os.path.lexists(path) and (relative := relative_to(root, path)):
            return relative
    return None


def _in_existing_folder(word: str, root: str, cwd: str) -> str | None:
    """Return the path of a file that need not exist, provided that its folder does."""
    folder, _, name = word.rpartition("/")
    found = _existing(folder, root, cwd) if folder and "." in name and " " not in name else None
    return f"{found}/{name}" if found else None


def _planned(word: str, root: str, cwd: str) -> str | None:
    """Return where a new file would go: below `cwd`, unless only the root has its first folder."""
    first = word.partition("/")[0]
    is_from_root = not os.path.isdir(f"{cwd}/{first}") and os.path.isdir(f"{root}/{first}")
    return relative_to(root, os.path.join(root if is_from_root else cwd, word))
