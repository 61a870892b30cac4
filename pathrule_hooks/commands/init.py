import click

from pathrule_hooks.authoring.new_workspace import init_workspace
from pathrule_hooks.authoring.workspace_setup import sources_of
from pathrule_hooks.commands.common import use_index
from pathrule_hooks.commands.phrases import counts_in_words, missed_in_words, sources_in_words
from pathrule_hooks.commands.terminal import echo, echo_wrapped
from pathrule_hooks.formats.unread import unread_files
from pathrule_hooks.index.scan import full_scan
from pathrule_hooks.install.registration import client_titles, found_clients
from pathrule_hooks.kinds import CONFIG, KNOWLEDGE_DIR, SKILL
from pathrule_hooks.knowledge.config import load_config
from pathrule_hooks.knowledge.item_reader import load_all
from pathrule_hooks.reports.missed import Missed, count_sources, missed_by
from pathrule_hooks.workspace.git_layout import git_root

_EXAMPLES = 3
_ADD = '  pathrule add rule "TITLE" --body "TEXT"'
_PLAIN_FOLDER = (
    "This folder is not in a git repo, so Pathrule is now on for the folder itself. If you meant "
    f"a repo, delete {KNOWLEDGE_DIR}/ here and run `pathrule init` there."
)
_NEXT = f"""
Pathrule reads those files where they are, so an edit to one takes effect at
once. To move them into {KNOWLEDGE_DIR}/ instead, run `pathrule import`.
`pathrule status` shows how things stand, and this adds a rule of your own:
{_ADD}"""


@click.command("init")
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False))
@click.option(
    "--local", is_flag=True, help=f"Hide {KNOWLEDGE_DIR}/ from git, and leave no trace in the repo."
)
@click.option(
    "--sources", is_flag=True, help="Have an existing workspace read instruction files and docs."
)
def command(folder: str | None, local: bool, sources: bool) -> None:
    """Turn Pathrule on in this repo, with the rules that it has already.

    This makes .pathrule/ in FOLDER, by default at the repo's root, or here if there is no
    repo. Files such as AGENTS.md, and the repo's docs, are read where they are.
    """
    result = init_workspace(folder, local=local, sources=sources)
    root = result.root
    if result.is_new:
        echo(f"Created {root}/{KNOWLEDGE_DIR}{', hidden from git' if local else ''}.")
        if git_root(root) is None:
            echo_wrapped(_PLAIN_FOLDER)
    elif not sources:
        message = f"{root} is a workspace already{', and hidden from git' if local else ''}."
        settings = sources_of(root)
        if not settings.is_set:
            message += " `pathrule init --sources` reads its instruction files and docs."
        elif settings.docs is None:
            message += " `pathrule init --sources` reads its READMEs and guides too."
        echo(message)
        return
    elif result.has_added_sources:
        echo(f"Added [sources] to {KNOWLEDGE_DIR}/{CONFIG}.")
    elif result.has_added_docs:
        echo(f"Added `docs = true` to [sources] in {KNOWLEDGE_DIR}/{CONFIG}. `false` undoes it.")
    _print_sources(root)


def _print_sources(root: str) -> None:
    """Say what the workspace reads in place, and what each client would have missed of that."""
    scan = full_scan(root)
    items, problems = load_all(scan)
    for problem in problems:
        echo(problem, err=True)
    sources = [item for item in items if item.read_from]
    unread = unread_files(root, load_config(scan).sources, items)
    if unread:
        echo("\nThese files need a look:")
    for problem in unread:
        echo(f"  {problem}")
    if not sources:
        outcome = "\nNo instruction files are read" if unread else "No instruction files were found"
        echo(f"{outcome}. Add a first rule:\n{_ADD}")
        return
    counts, clients = count_sources(sources), found_clients()
    echo("")
    echo_wrapped(f"Found {sources_in_words(counts)}.")
    _print_docs([item.read_from for item in sources if item.is_doc and item.is_approved])
    all_missed = use_index(
        root, lambda index: [missed_by(c, index, root, sources) for c in clients]
    )
    for client, missed in zip(clients, all_missed, strict=True):
        _print_missed(client.title, missed)
    if not clients:
        echo_wrapped(
            f"Neither {client_titles('nor')} was found. Install one, then run `pathrule install`."
        )
    echo(_NEXT)


def _print_docs(paths: list[str]) -> None:
    shown = sorted(paths, key=lambda path: (path.count("/"), path))[:_EXAMPLES]
    more = f" and {len(paths) - len(shown):,} more" if len(paths) > len(shown) else ""
    if shown:
        docs = f"{', '.join(shown)}{more}"
        echo_wrapped(f"Docs: {docs}. A section of one is sent when a prompt matches it.")


def _print_missed(title: str, missed: Missed) -> None:
    echo("")
    sentence = missed_in_words(title, missed.tokens, len(missed.rules))
    echo_wrapped(f"Without Pathrule, {sentence}{':' if missed.rules else '.'}")
    for rule in missed.rules[:_EXAMPLES]:
        echo(f"  {missed.tokens_by_rule[rule.key]:6,}  {rule.key.partition('/')[2]}")
    if len(missed.rules) > _EXAMPLES:
        echo(f"{'':10}and {len(missed.rules) - _EXAMPLES:,} more")
    if missed.tokens < sum(missed.tokens_by_rule.values()):
        echo("  Text that is in several files counts once in the total.")
    if missed.others:
        skills = sum(other.kind == SKILL for other in missed.others)
        unknown = counts_in_words({"skill": skills, "reference page": len(missed.others) - skills})
        echo_wrapped(f"It would not be told of {unknown} either.", indent=2)
