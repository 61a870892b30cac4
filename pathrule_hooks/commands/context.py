import os

import click

from pathrule_hooks.commands.common import json_option, path_option, print_json, use_index
from pathrule_hooks.commands.terminal import echo_verbatim
from pathrule_hooks.reports.answers import find_contexts, render_contexts
from pathrule_hooks.reports.locations import Location, Locator
from pathrule_hooks.selection.model import Part


@click.command("context")
@click.argument("words", metavar="[TASK]...", nargs=-1)
@path_option
@json_option
def command(words: tuple[str, ...], paths: tuple[str, ...], as_json: bool) -> None:
    """Print the rules and memories that apply to a task.

    Describe the task in your own words. An agent gets the same text from the MCP tool
    pathrule_get_context.
    """
    intent = " ".join(words)
    locations = Locator(os.getcwd()).locate("", list(paths), intent)
    contexts = find_contexts(locations, intent, use_index)
    if as_json:
        print_json([_as_json(part, c.location) for c in contexts for part in c.selection.parts])
    else:
        echo_verbatim(render_contexts(contexts))


def _as_json(part: Part, location: Location) -> dict[str, str]:
    kind, _, name = part.key.partition("/")
    fields = {"kind": kind, "name": name, "title": part.title, "form": part.form, "text": part.text}
    if location.label:
        fields["workspace"] = location.root
    return fields
