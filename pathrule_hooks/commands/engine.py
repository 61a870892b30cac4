"""`pathrule engine`. No command starts the engine, since an agent may run it in a sandbox."""

import os

import click

from pathrule_hooks import folders
from pathrule_hooks.commands.common import json_option, print_json, use_index
from pathrule_hooks.commands.terminal import echo, progress_bar
from pathrule_hooks.engine import control
from pathrule_hooks.engine.control import State
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.index.database import index_path
from pathrule_hooks.index.reader import Index
from pathrule_hooks.index.semantic.model_files import NoModel
from pathrule_hooks.knowledge.config import load_user_config
from pathrule_hooks.workspace.roots import require_root

_DESCRIPTIONS = {
    State.RUNNING: "The engine is running",
    State.FROZEN: "The engine does not answer, so the next hook will replace it",
    State.STOPPED: "The engine is not running. The next hook in a workspace starts it",
    State.FAILED: "The engine could not start, so hooks are slower. See `pathrule doctor`",
}


@click.group("engine")
def command() -> None:
    """See or stop the background process that keeps hooks quick.

    A hook starts it, and it ends when idle.

    To do without it, set `enabled = false` under [engine] in your own config.toml.
    """


@command.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether the engine is running."""
    found, config = control.status(), load_user_config()
    is_running = found.state in (State.RUNNING, State.FROZEN)
    is_enabled = config.enabled and config.engine_enabled
    if as_json:
        facts = {"running": is_running, "pid": found.pid, "state": found.state}
        print_json(facts | {"enabled": is_enabled, "idle_seconds": config.engine_idle_seconds})
    elif is_enabled or is_running:
        echo(_DESCRIPTIONS[found.state] + (f" (pid {found.pid})." if found.pid else "."))
    else:
        echo("The engine is turned off in your config.toml.")
    for problem in config.problems:
        echo(problem, err=True)


@command.command()
def stop() -> None:
    """End the engine now. Nothing is lost, and the next hook starts another."""
    was_running = control.is_running()
    if not control.stop():
        raise PathruleError(
            "the engine did not end", "Run this in your own terminal, outside any sandbox."
        )
    echo("The engine has stopped." if was_running else "The engine was not running.")


@command.command()
def warm() -> None:
    """Index this repo now, so that the next prompt need not wait."""
    root = require_root()
    ranking = use_index(root, _build_vectors)
    if not os.access(index_path(root), os.W_OK):
        raise PathruleError(
            f"the index cannot be saved in {folders.current().cache}", "Make that folder writable."
        )
    echo(f"The index of {root} is ready. {ranking}")


def _build_vectors(index: Index) -> str:
    """Make the missing vectors, and return a sentence that says how items are now ranked."""
    try:
        index.vectors.build(progress=lambda items: progress_bar(items, "Indexing by meaning"))
    except NoModel as reason:
        return f"Prompts are matched by words alone: {reason}"
    return "Prompts are matched by words and meaning."
