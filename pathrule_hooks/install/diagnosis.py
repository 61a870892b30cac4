"""The checks of `pathrule doctor`."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from pathrule_hooks import folders
from pathrule_hooks.clients import settings
from pathrule_hooks.clients.client import Client
from pathrule_hooks.clients.event import SERVER_NAME
from pathrule_hooks.clients.registry import client_named
from pathrule_hooks.clients.settings import Fault, Hook
from pathrule_hooks.clients.settings_file import SettingsFile
from pathrule_hooks.engine import control
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.hook.faults import log_path
from pathrule_hooks.hook.handler import is_disabled
from pathrule_hooks.index.cache import IndexCache
from pathrule_hooks.index.scan import Scan, full_scan
from pathrule_hooks.index.semantic.loader import load_model
from pathrule_hooks.index.semantic.model_files import NAME, NoModel, find_model
from pathrule_hooks.index.text.tokens import has_vocabulary
from pathrule_hooks.install import hook_commands, launchers, plugins, probes, project
from pathrule_hooks.install.registration import client_titles, found_clients, installable
from pathrule_hooks.knowledge.config import load_config, load_user_config
from pathrule_hooks.knowledge.item_reader import load_all
from pathrule_hooks.workspace.roots import find_root, repos_below

_REINSTALL = "Run `pathrule install`."
_TURN_ON = "Remove `enabled = false` from config.toml."


class Level(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAULT = "fault"


@dataclass(frozen=True)
class Finding:
    level: Level
    message: str
    fix: str = ""


def diagnose() -> Iterator[Finding]:
    """Check the user's installation, and the workspace or workspaces of the working folder."""
    root, is_on = find_root("."), load_user_config().enabled
    if not is_on:
        yield Finding(Level.FAULT, "hooks are turned off", _TURN_ON)
    if is_disabled():
        yield Finding(Level.FAULT, "PATHRULE_DISABLE is set", "Unset it.")
    clients = found_clients()
    if not clients:
        missing = f"neither {client_titles('nor')} was found"
        yield Finding(Level.FAULT, missing, f"Install one. {_REINSTALL}")
    for client in clients:
        try:
            yield from _check_client(client, is_on)
        except PathruleError as error:
            yield Finding(Level.FAULT, f"{client.title}: {error}")
    yield from _check_installation()
    yield _check_ranking(root)
    if root:
        yield from _check_project_hooks(root)
        yield from _check_knowledge(root, is_on, "Run `pathrule check`.")
    elif repos := repos_below("."):
        for repo in repos:
            yield from _check_knowledge(repo, is_on, f"Run `pathrule check` in {repo}.")
    else:
        yield Finding(Level.NOTE, "there is no workspace here", "Run `pathrule init` in your repo.")
        yield from _check_knowledge(None, is_on, "Run `pathrule check`.")


def _check_knowledge(root: str | None, is_on: bool, fix: str) -> Iterator[Finding]:
    """Check a workspace's files and the user's own, or with no root the user's alone."""
    scan = full_scan(root)
    config = load_config(scan)
    if is_on and not config.enabled:
        yield Finding(Level.FAULT, f"hooks are turned off in {root}", _TURN_ON)
    if problems := load_all(scan)[1] + config.problems:
        yield Finding(Level.FAULT, f"knowledge files have problems, such as {problems[0]}", fix)
    elif root:
        yield Finding(Level.OK, f"the workspace {root} has no broken files")


def _check_ranking(root: str | None) -> Finding:
    """Say whether items are ranked by meaning too, and if not, why."""
    settings = load_config(Scan(root)).semantic
    try:
        load_model(find_model(settings))
    except NoModel as reason:
        level = Level.NOTE if settings.enabled else Level.OK
        return Finding(level, f"prompts are matched by words alone: {reason}")
    message = f"prompts are matched by words and meaning, with {NAME} for text in English"
    if root and (missing := IndexCache().use(root, lambda index: index.vectors.missing())):
        fix = "That happens in the background. `pathrule engine warm` does it now."
        return Finding(
            Level.NOTE, f"{message}; items not yet indexed by meaning: {len(missing):,}", fix
        )
    return Finding(Level.OK, message)


def _check_project_hooks(root: str) -> Iterator[Finding]:
    for name, plan in project.plans().items():
        if project.has_hooks(root, plan):
            success = f"the project hooks in {plan.file} are current"
            yield from _findings(client_named(name), project.faults(root, name, plan), success)


def _check_installation() -> Iterator[Finding]:
    for folder in (folders.current().cache, folders.current().state):
        if os.path.exists(folder) and not os.access(folder, os.W_OK):
            yield Finding(Level.FAULT, f"{folder} cannot be written", "Make it writable.")
    if warning := launchers.cache_warning():
        yield Finding(Level.NOTE, warning.cause, warning.fix)
    if launchers.lack_engine():
        yield Finding(Level.NOTE, "the hook scripts are outdated, so hooks are slower", _REINSTALL)
    if control.status().state == control.State.FAILED:
        fix = f"See {log_path()}, or set `[engine] enabled = false` in your config.toml."
        yield Finding(Level.NOTE, "the engine could not start, so hooks are slower", fix)
    if not has_vocabulary():
        yield Finding(
            Level.NOTE,
            "the vocabulary for counting tokens is missing, so counts are estimates "
            "and agents get less",
            "Run `pathrule install` while online.",
        )
    if not shutil.which("pathrule"):
        yield Finding(Level.NOTE, "`pathrule` is not on PATH", "Add ~/.local/bin to PATH.")


def _check_client(client: Client, is_on: bool) -> list[Finding]:
    """Check a client's settings, and run the hooks and the server that they name."""
    setup = installable()[client.name]
    hooks, servers = map(SettingsFile.read, setup.files())
    wanted, faults = setup.hooks_for(hooks), setup.faults(hooks, servers)
    events_by_cause = defaultdict(list)
    with probes.scratch_workspace() as workspace:
        for event, expected in settings.by_event(wanted).items():
            if cause := _event_failure(client, hooks, expected, workspace, is_on):
                events_by_cause[cause].append(event)
        for cause, events in events_by_cause.items():
            faults.append(Fault(f"{', '.join(events)}: {cause}", _REINSTALL))
        server = servers.peek(setup.SERVER_TABLE, SERVER_NAME)
        if not settings.is_ours(server):
            fix = f"Remove any other server named {SERVER_NAME}. " if server else ""
            faults.append(Fault("Pathrule's MCP server is not registered", fix + _REINSTALL))
        elif not probes.server_lists_tools([server["command"], *server.get("args", [])], workspace):
            faults.append(Fault("the MCP server does not answer", _REINSTALL))
    faults += plugins.faults(setup)
    return _findings(client, faults, f"{len(wanted)} hooks and the MCP server work")


def _event_failure(
    client: Client, hooks: SettingsFile, expected: list[Hook], workspace: Path, is_on: bool
) -> str:
    """Return what is wrong with the hooks of one event, or "" if they work."""
    placed = settings.our_hooks(hooks, expected[0].key)
    if not placed:
        return "not registered"
    if len(placed) > len(expected):
        return "registered more than once"
    commands = [hook.definition["command"] for hook in placed]
    if failure := probes.hook_failure(client, expected[0].event, commands[0], workspace, is_on):
        return failure
    if commands != [hook_commands.wiring(client.name).hook_command(hook) for hook in expected]:
        return "out of date"
    for found, hook in zip(placed, expected, strict=True):
        if hindrance := settings.hindrance(hooks, found, hook):
            return hindrance
    return ""


def _findings(client: Client, faults: list[Fault], success: str) -> list[Finding]:
    """Return a finding for each of a client's faults, or one that says `success`."""
    if not faults:
        return [Finding(Level.OK, f"{client.title}: {success}")]
    return [Finding(Level.FAULT, f"{client.title}: {fault.cause}", fault.fix) for fault in faults]
