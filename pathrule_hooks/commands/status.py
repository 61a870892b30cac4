"""`pathrule status`."""

import json
import os
import shlex
import time

import click

from pathrule_hooks.authoring.approval import waiting_in
from pathrule_hooks.clients.registry import title_of
from pathrule_hooks.commands.common import json_option, print_json, use_index
from pathrule_hooks.commands.phrases import counts_in_words, missed_in_words, sources_in_words
from pathrule_hooks.commands.terminal import (
    WIDTH,
    echo_labelled,
    echo_verbatim,
    folded,
    line_width,
)
from pathrule_hooks.hook.handler import is_disabled
from pathrule_hooks.install.client_states import ClientState, State, state_of
from pathrule_hooks.install.registration import client_titles, found_clients
from pathrule_hooks.kinds import CONFIG, KNOWLEDGE_DIR
from pathrule_hooks.knowledge.config import load_user_config
from pathrule_hooks.plurals import counted
from pathrule_hooks.reports.always_on import Piece
from pathrule_hooks.reports.sessions import Summary, events_of, latest_session, summarize
from pathrule_hooks.reports.status import WorkspaceStatus, workspace_status
from pathrule_hooks.workspace.roots import find_root, repos_below

_LABEL_WIDTH = 14
_EXAMPLES = 2
_STATES = {
    State.INSTALLED: "Set up: {}.",
    State.PROJECT: "Set up by this repo's own hooks: {}.",
    State.INCOMPLETE: "Some hooks are missing: {}. Run `pathrule install`.",
    State.NOT_INSTALLED: "Not set up: {}. Run `pathrule install`.",
}


@click.command("status")
@json_option
def command(as_json: bool) -> None:
    """Show what is set up, what agents get, and what needs you.

    It is a quick look. `pathrule doctor` also runs the hooks, and to find outdated
    items there is `pathrule check`.
    """
    root, clients = find_root("."), found_clients()
    states = [state_of(client, root) for client in clients]
    workspace = None
    if root:
        workspace = use_index(root, lambda index: workspace_status(index, root, clients))
    below = [] if root else repos_below(".")
    waiting = workspace.waiting if workspace else [each.item.key for each in waiting_in(None)]
    store = latest_session(root)
    session = summarize(store, events_of(store)) if store else None
    off = _why_off(workspace)
    if as_json:
        here = {"workspace": workspace, "workspaces_below": below, "waiting": waiting}
        print_json({"turned_off": off, "clients": states, **here, "last_session": session})
        return
    if off:
        _print_row("Turned off", f"Agents get nothing, because {off}.")
    _print_row("Clients", *_client_lines(states))
    if workspace:
        _print_workspace(workspace)
    else:
        _print_no_workspace(below)
    if workspace or waiting:
        _print_row("To review", _waiting_line(waiting))
    if workspace:
        _print_row("Problems", *_problem_lines(workspace))
    _print_row("Last session", *_session_lines(session, is_here=bool(root)))


def _why_off(workspace: WorkspaceStatus | None) -> str:
    if is_disabled():
        return "the variable PATHRULE_DISABLE is set"
    if not load_user_config().enabled:
        return f"your own {CONFIG} says `enabled = false`"
    if workspace and not workspace.is_enabled:
        return f"{KNOWLEDGE_DIR}/{CONFIG} says `enabled = false`"
    return ""


def _print_row(label: str, *paragraphs: str) -> None:
    """Print a label in the margin, and paragraphs beside it."""
    text = f"\n{' ' * _LABEL_WIDTH}".join(folded(each, _LABEL_WIDTH) for each in paragraphs)
    echo_labelled(label.ljust(_LABEL_WIDTH), text, _LABEL_WIDTH if label else 0, bold=True)


def _client_lines(states: list[ClientState]) -> list[str]:
    if not states:
        return [f"Neither {client_titles('nor')} was found. Install one, then `pathrule install`."]
    sentences = [
        sentence.format(", ".join(titles))
        for state, sentence in _STATES.items()
        if (titles := [each.title for each in states if each.state == state])
    ]
    sentences += [
        f"{each.title} skips the hooks until you trust them. It asks at its start."
        for each in states
        if each.is_untrusted
    ]
    return sentences + [f"{each.title}: {each.error}" for each in states if each.error]


def _print_no_workspace(below: list[str]) -> None:
    if not below:
        _print_row("Workspace", "None here. Run `pathrule init` in a repo to make one.")
        return
    names = ", ".join(os.path.relpath(root) for root in below)
    _print_row(
        "Workspaces",
        f"A session started here uses these: {names}. Run `pathrule status` in one for more.",
    )


def _print_workspace(workspace: WorkspaceStatus) -> None:
    own, has_sources = counts_in_words(workspace.items), any(vars(workspace.sources).values())
    holdings = [f"Pathrule's own files hold {own}."] if own else []
    if has_sources:
        holdings.append(f"The repo has {sources_in_words(workspace.sources)}.")
    empty = "It is empty. `pathrule add` writes a first rule or memory."
    _print_row("Workspace", workspace.root, " ".join(holdings) or empty)
    if has_sources and workspace.missed:
        gaps = [missed_in_words(g.title, g.tokens, len(g.tokens_by_rule)) for g in workspace.missed]
        lead = "Of the repo's instruction files, without Pathrule:"
        _print_row("Gaps filled", lead, *(f"{gap}." for gap in gaps))
    if workspace.always_on_tokens:
        _print_always_on(workspace)


def _print_always_on(workspace: WorkspaceStatus) -> None:
    text = f"{counted(workspace.always_on_tokens, 'token')} of rules go to every session."
    if any(piece.note for piece in workspace.heaviest):
        text += (
            " To have Pathrule send a large part only when a prompt matches it, put its entry "
            f"first in the list `notes = [...]` under [sources] in {KNOWLEDGE_DIR}/{CONFIG}:"
        )
    _print_row("Always on", text)
    # These lines are to be copied, so they are never wrapped.
    for piece in workspace.heaviest:
        size, remedy = f"{piece.tokens:6,} tokens", _remedy(piece)
        line = f"{size} {remedy}"
        echo_verbatim(line if len(line) <= (line_width() or WIDTH) else f"{size}\n  {remedy}")
    for file, item in {p.file: p.item for p in workspace.heaviest if p.file}.items():
        if titles := [gap.title for gap in workspace.missed if item in gap.loads_at_start]:
            note = f"That saves nothing where the client loads {file} itself ({', '.join(titles)})."
            _print_row("", f"{note} There, shorten the file.")


def _remedy(piece: Piece) -> str:
    if piece.note:
        # Not a whole `notes` line, since `init` wrote one. The comma lets entries be stacked.
        return f"{json.dumps(piece.note, ensure_ascii=False)},"
    return f"pathrule edit {shlex.quote(piece.item)}  # give it `paths`"


def _waiting_line(waiting: list[str]) -> str:
    if not waiting:
        return "Nothing."
    more = f" and {len(waiting) - _EXAMPLES:,} more" if len(waiting) > _EXAMPLES else ""
    return f"{', '.join(waiting[:_EXAMPLES])}{more}. Run `pathrule review`."


def _problem_lines(workspace: WorkspaceStatus) -> list[str]:
    problems = workspace.problems
    if not problems:
        return ["None in a quick look. `pathrule check` also finds stale paths."]
    if len(problems) == 1:
        return [str(problems[0])]
    return [str(problems[0]), f"And {len(problems) - 1:,} more, which `pathrule check` lists."]


def _session_lines(session: Summary | None, *, is_here: bool) -> list[str]:
    if session is None:
        hint = " If an agent has worked here, run `pathrule doctor`." if is_here else ""
        return [f"None yet.{hint}"]
    clock = time.strftime("%b %d %H:%M", time.localtime(session.time))
    where = "" if is_here else f", in {session.folder}"
    text = (
        f"{title_of(session.client)}, {clock}{where}. "
        f"Pathrule added {counted(session.tokens, 'token')}."
    )
    if session.repeated:
        text += f" {counted(len(session.repeated), 'file')} reached the model twice."
    return [f"{text} `pathrule session` has the details."]
