import sys

import click

from pathrule_hooks.authoring import compiling, destinations
from pathrule_hooks.authoring.compilation import Compilation
from pathrule_hooks.commands.common import client_option
from pathrule_hooks.formats.format import Format
from pathrule_hooks.formats.registry import FORMATS, HOOKED_TITLES
from pathrule_hooks.knowledge.workspace import require_root


@click.command("compile")
@client_option(FORMATS, "Default: those compiled before, or else all.")
@click.option("--full", is_flag=True, help=f"Whole text for {HOOKED_TITLES} too.")
@click.option("--check", is_flag=True, help="Change nothing, and exit 1 if anything would change.")
@click.option("--clean", is_flag=True, help="Remove all compiled output.")
def command(names: list[str], full: bool, check: bool, clean: bool) -> None:
    """Write instruction files for clients that run without the hooks."""
    root = require_root()
    formats = [FORMATS[name] for name in names] or compiling.compiled_before(root)
    compilation = Compilation(root, [], full) if clean else compiling.gather(root, full=full)
    if not check:
        with destinations.writers_lock():
            run(compilation, formats or list(FORMATS.values()))
        return
    edits = compiling.plan(compilation, formats or list(FORMATS.values()))
    for edit in edits:
        click.echo(f"out of date: {edit.path}")
    click.echo("Run `pathrule compile` with the same options." if edits else "Up to date.")
    sys.exit(int(bool(edits)))


def run(compilation: Compilation, formats: list[Format]) -> None:
    edits = compiling.plan(compilation, formats)
    compiling.apply(compilation.root, edits)
    for edit in edits:
        click.echo(f"{'removed' if edit.data is None else 'wrote'} {edit.path}")
    if not edits:
        click.echo("Up to date.")
    for note in compilation.notes:
        click.echo(note, err=True)
