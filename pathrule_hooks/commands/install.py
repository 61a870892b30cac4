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
from pathrule_hooks.install.model import ensure_model
from pathrule_hooks.knowledge.config import load_user_config


@click.command("install")
@client_option(registration.installable(), "An agent to set up. Default: all that are found.")
@click.option(
    "--offline", is_flag=True, help="Download neither the model nor the token vocabulary."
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
    if not tokens.has_vocabulary() and not tokens.fetch_vocabulary(offline=offline):
        if copies := os.environ.get("TIKTOKEN_CACHE_DIR"):
            echo(f"TIKTOKEN_CACHE_DIR is {copies}, which has no whole copy of o200k_base.")
        echo(
            "The token vocabulary was not fetched, so token counts are estimated. "
            "`pathrule install` tries again."
        )
    try:
        ensure_model(load_user_config().semantic, offline=offline)
    except NoModel as reason:
        echo(f"Ranking is by words alone: {reason}")
