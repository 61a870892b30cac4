"""`pathrule install`."""

import os
import shutil

import click

from pathrule_hooks import folders
from pathrule_hooks.clients.registry import client_named
from pathrule_hooks.commands.common import client_option
from pathrule_hooks.commands.terminal import echo
from pathrule_hooks.index.semantic.model_files import NoModel
from pathrule_hooks.index.text import tokens
from pathrule_hooks.install import project, registration
from pathrule_hooks.install.model import ModelState, ensure_model
from pathrule_hooks.knowledge.config import load_user_config

_LATER = "To get it, run `pathrule install` while online."
_VOCABULARY = "the vocabulary for counting tokens"
_MODEL_NEWS = {
    ModelState.PRESENT: "The model that matches prompts by meaning is already here.",
    ModelState.DOWNLOADED: "Downloaded the model that matches prompts by meaning (23 MB).",
    ModelState.SKIPPED: (
        "--offline skipped the 23 MB model, so prompts are matched by words alone and not by "
        f"meaning. {_LATER}"
    ),
}


@click.command("install")
@client_option(registration.installable(), "An agent to set up. Default: all that are found.")
@click.option(
    "--offline",
    is_flag=True,
    help="Skip both downloads. Prompts are then matched by words alone, and token counts are "
    "estimates. To get them later, run this again without --offline.",
)
@click.option(
    "--project",
    "is_project",
    is_flag=True,
    help="Add hooks to this repo's settings instead, to commit for teammates.",
)
@click.option(
    "--from", "source", metavar="GIT_URL", help="With --project: where teammates can get Pathrule."
)
def command(names: list[str], offline: bool, is_project: bool, source: str | None) -> None:
    """Set up your coding agents to use Pathrule.

    This adds hooks and an MCP server to each agent's own settings. It also downloads a small
    model that matches prompts by meaning, and a vocabulary for counting tokens.
    """
    if is_project:
        echo("\n".join(project.install(names, source)))
        return
    if source is not None:
        raise click.UsageError("--from goes with --project.")
    clients = [client_named(name) for name in names] or registration.found_clients()
    for line in registration.install(clients):
        echo(line)
    if not clients:
        missing = registration.client_titles("nor")
        echo(f"Neither {missing} was found. Run `pathrule install` once one is.")
    # An upgrade can change how files are read and words are stemmed.
    shutil.rmtree(f"{folders.current().cache}/indexes", ignore_errors=True)
    _get_vocabulary(offline)
    try:
        echo(_MODEL_NEWS[ensure_model(load_user_config().semantic, offline=offline)])
    except NoModel as reason:
        echo(f"Prompts are matched by words alone: {reason}")


def _get_vocabulary(offline: bool) -> None:
    """Fetch the vocabulary for counting tokens if it is missing, and say how that went."""
    if tokens.has_vocabulary():
        return
    copies = os.environ.get("TIKTOKEN_CACHE_DIR")
    if tokens.fetch_vocabulary(offline=offline):
        echo(f"{'Saved' if copies else 'Downloaded'} {_VOCABULARY}.")
        return
    if copies:
        echo(f"TIKTOKEN_CACHE_DIR is {copies}, which has no whole copy of o200k_base.")
    cause = "--offline skipped" if offline else "Could not download"
    echo(f"{cause} {_VOCABULARY}, so counts are estimates. {_LATER}")
