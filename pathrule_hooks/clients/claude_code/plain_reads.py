"""The shell commands that Claude Code takes for a read of one file, as it does its Read tool."""

from __future__ import annotations

import os

from pathrule_hooks.clients.event import Event, text_at
from pathrule_hooks.shell.machine import usable_path

_GREP_SWITCHES = ("-n", "-i", "-E", "-F", "-w")
_CONTEXT_OPTIONS = ("-A", "-B", "-C")


def plainly_read(event: Event) -> list[str]:
    """Nothing but such reads and `echo` may be on the line. In doubt there are none."""
    command = text_at(event.payload.get("tool_input"), "command")
    if any(character in command for character in "|<>$`()\\*"):
        return []
    files = []
    for part in command.replace("&&", "\n").replace(";", "\n").strip().split("\n"):
        words = _words(part)
        if words[:1] == ["echo"]:
            continue
        is_search = words[:1] in (["grep"], ["rg"])
        if not _is_read(words) or (is_search and not _has_found(event, part != command.strip())):
            return []
        files.append(os.path.join(event.cwd, usable_path(words[-1])))
    return [file for file in files if os.path.isfile(file)]


def _is_read(words: list[str]) -> bool:
    if len(words) < 2 or words[-1].startswith("-") or "&" in words:
        return False
    program, options = words[0], words[1:-1]
    if program == "cat":
        return options in ([], ["-n"])
    if program in ("head", "tail"):
        count = "".join(options).removeprefix("-").removeprefix("n")
        return not options or (options[0][0] == "-" and count.isdigit())
    if program == "sed":
        lines = options[-1].removesuffix("p").replace(",", "", 1) if options else ""
        return options[:-1] == ["-n"] and options[-1].endswith("p") and lines.isdigit()
    return program in ("grep", "rg") and bool(options) and all(map(_keeps_lines, options[:-1]))


def _keeps_lines(option: str) -> bool:
    is_context = option.startswith(_CONTEXT_OPTIONS) and option[2:].isdigit()
    return option in _GREP_SWITCHES or is_context


def _has_found(event: Event, is_one_of_several: bool) -> bool:
    response = event.payload.get("tool_response")
    return not is_one_of_several and (response is None or bool(text_at(response, "stdout")))


def _words(text: str) -> list[str]:
    words, quote, is_open = [], "", False
    for character in text:
        if not quote and character in " \t":
            is_open = False
            continue
        words += [] if is_open else [""]
        is_open = True
        if character == quote or (not quote and character in "'\""):
            quote = "" if quote else character
        else:
            words[-1] += character
    return [] if quote or "" in words else words
