"""The shell commands that Claude Code takes for a read of one file, as it does its Read tool."""

from __future__ import annotations

import os

from pathrule_hooks.clients.event import Event, text_at
from pathrule_hooks.shell.machine import usable_path
from pathrule_hooks.shell.script import Script

_BYSTANDERS = ("echo", "printf", "true")
_SEARCHERS = ("grep", "rg")
_WITH_A_COUNT = ("-A", "-B", "-C")


def plainly_read(event: Event, script: Script) -> list[str]:
    """Little else may be on the line, not even in quotes. In doubt there are none."""
    written = script.text.replace("&&", "\n").replace(";", "\n").strip().split("\n")
    if len(written) != len(script.commands) or set("|<>$`\\*&").intersection("".join(written)):
        return []
    files = []
    for text, command in zip(written, script.commands, strict=True):
        program, words = text.strip().partition(" ")[0], command.words
        if program in _BYSTANDERS:
            continue
        if words[:1] != [program] or not _is_read(words):
            return []
        if program in _SEARCHERS and (written[1:] or not _has_found(event)):
            return []
        files.append(os.path.join(event.cwd, usable_path(words[-1])))
    return [file for file in files if os.path.isfile(file)]


def _is_read(words: list[str]) -> bool:
    if len(words) < 2 or words[-1].startswith("-"):
        return False
    program, options = words[0], words[1:-1]
    if program in ("cat", "nl"):
        return not options or (program == "cat" and options in (["-n"], ["--number"]))
    if program in ("head", "tail"):
        count = "".join(options).removeprefix("--lines=").removeprefix("-").removeprefix("n")
        return not options or (options[0][:1] == "-" and count.isdigit())
    if program == "sed":
        lines = options[-1].removesuffix("p").replace(",", "", 1) if options else ""
        return options[:-1] == ["-n"] and options[-1].endswith("p") and lines.isdigit()
    return program in _SEARCHERS and bool(options) and _keep_lines_whole(options[:-1])


def _keep_lines_whole(options: list[str]) -> bool:
    text = " ".join(options)
    for option in _WITH_A_COUNT:
        text = text.replace(f"{option} ", option)
    return all(
        option == "--line-number"
        or (option[:2] in _WITH_A_COUNT and option[2:].isdigit())
        or (option[:1] == "-" and not option[1:].strip("niEFPw"))
        for option in text.split()
    )


def _has_found(event: Event) -> bool:
    response = event.payload.get("tool_response")
    return response is None or bool(text_at(response, "stdout"))
