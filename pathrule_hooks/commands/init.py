import os
import sys
from pathlib import Path

import click

from pathrule_hooks.authoring import destinations
from pathrule_hooks.commands import import_
from pathrule_hooks.commands.common import counted
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.formats.finding import find_sources
from pathrule_hooks.git import project_files
from pathrule_hooks.knowledge.kinds import CONFIG, FOLDERS, HOME, MEMORY, PROPOSED, RULE
from pathrule_hooks.knowledge.workspace import find_root, git_root, holds_knowledge

_CONFIG = """\
# Every setting is optional. These are the defaults.

# enabled = true

[budget]
# prompt_tokens = 2000
# tool_tokens = 1200

[approval]
# Agents' new memories and skills are active at once, unless listed here.
# require = []
"""


@click.command("init")
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False))
def command(folder: str | None) -> None:
    """Start a workspace in FOLDER, by default at the root of this repo."""
    here = os.path.realpath(folder or ".")
    root = here if folder or holds_knowledge(here) else git_root(here) or here
    existing = find_root(here)
    if existing == here:
        click.echo(f"{here} is a workspace already.")
        return
    if other := existing or _workspace_below(root):
        raise PathruleError(
            f"{other} is a workspace already, and workspaces do not nest",
            "Keep the knowledge in one, and scope it with `paths`.",
        )
    home = Path(root, HOME)
    destinations.save(root, home / CONFIG, _CONFIG.encode())
    if not (home / ".gitignore").exists():
        destinations.save(root, home / ".gitignore", f"{PROPOSED}/\n".encode())
    for kind in (RULE, MEMORY):
        (home / FOLDERS[kind]).mkdir(exist_ok=True)
    click.echo(f'Created {home}. Add a first rule:\n  pathrule add rule "TITLE" --body "TEXT"')
    _offer_import(root)


def _workspace_below(root: str) -> str | None:
    marked = (f"/{path}".partition(f"/{HOME}/") for path in project_files(root))
    folders = {root + folder for folder, home, _ in marked if home}
    return min((folder for folder in folders if find_root(folder) == folder), default=None)


def _offer_import(root: str) -> None:
    if sources := find_sources(root):
        found = f"This repo has {counted(len(sources), 'instruction file')} for other tools."
        if not sys.stdin.isatty():
            click.echo(f"{found} `pathrule import` turns them into knowledge.")
        elif click.confirm(f"{found} Import them now?", default=True):
            import_.run(root, dry_run=False, adopt=False)
