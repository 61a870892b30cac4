"""A skill or command that the person invokes. Hooks get its whole text in place of the prompt."""

from __future__ import annotations

import os

from pathrule_hooks.clients.templates import SKILL_FILE, Template, read_template
from pathrule_hooks.shell.machine import usable_path

_FOLDER = "\nBase directory for this skill: "
_FILES = "Related files (use view tool to read):"


def typed_in(prompt: str) -> str:
    """Its name and the lines that its file lacks, which are those that hold the arguments."""
    name, folder, shown = _parts_of(prompt)
    template = _template(name, folder)
    if template is None:
        return prompt
    known = {_FILES, *map(str.strip, template.body.split("\n"))}
    lines = [line.strip() for line in shown.split("\n") if not line.startswith(f"  - {folder}/")]
    own = [line.removeprefix("ARGUMENTS: ") for line in lines if line and line not in known]
    return f"/{name} " + "\n".join(own)


def expansion(prompt: str) -> str:
    name, folder, shown = _parts_of(prompt)
    template = _template(name, folder)
    return template.about_the_repo() if template else shown


def _parts_of(prompt: str) -> tuple[str, str, str]:
    name = prompt.partition('"/')[2].partition('"')[0]
    folder, _, rest = prompt.partition(_FOLDER)[2].partition("\n")
    return usable_path(name), usable_path(folder), rest.rpartition("</skill-context>")[0]


def _template(name: str, folder: str) -> Template | None:
    paths = [f"{folder}/{SKILL_FILE}", f"{folder}/{name}.md"] if folder else []
    return next(map(read_template, filter(os.path.isfile, paths)), None)
