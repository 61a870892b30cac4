import sys
from collections.abc import Callable
from dataclasses import replace

import click

from pathrule_hooks.authoring import drafts, writer
from pathrule_hooks.commands.common import KindChoice
from pathrule_hooks.commands.terminal import echo
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.kinds import PERSONAL_KINDS
from pathrule_hooks.knowledge.constraint_types import TYPES, Before
from pathrule_hooks.knowledge.constraints import Constraint
from pathrule_hooks.knowledge.cues import Cue, Watched
from pathrule_hooks.knowledge.item_reader import PRIORITIES
from pathrule_hooks.knowledge.problems import shown_path
from pathrule_hooks.knowledge.text import decode
from pathrule_hooks.workspace.roots import find_root, require_root

Texts = tuple[str, ...]


def _constraint_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add an option for each type of constraint."""
    for name, kind in reversed(TYPES.items()):
        flag, metavar = f"--{name.replace('_', '-')}", "GLOB" if kind.takes_paths else "REGEX"
        function = click.option(flag, multiple=True, metavar=metavar, help=kind.help)(function)
    return function


@click.command("add")
@click.argument("kind", type=KindChoice('pathrule add rule "TITLE"'), metavar="KIND")
@click.argument("title")
@click.option(
    "--body",
    "-b",
    default="",
    help="The text. Without this, it is read from a pipe or an editor opens.",
)
@click.option(
    "--path",
    "paths",
    multiple=True,
    metavar="PATH",
    help="A folder, file or glob that it applies to, from the repo's root. Repeatable.",
)
@click.option(
    "--trigger",
    "triggers",
    multiple=True,
    help="Other words that a prompt may use for it. Seldom needed.",
)
@click.option(
    "--when-command",
    multiple=True,
    metavar="REGEX",
    help="Send it when the agent runs a matching command.",
)
@click.option(
    "--when-error", multiple=True, metavar="REGEX", help="Send it when a command's output matches."
)
@click.option(
    "--when-text", multiple=True, metavar="REGEX", help="Send it when an edit adds matching text."
)
@click.option("--summary", default="", help="One sentence, shown beside its title.")
@click.option("--name", default="", help="The file's name. Default: from the title.")
@click.option(
    "--personal", is_flag=True, help="Keep it out of the repo, and use it in all of yours."
)
@click.option(
    "--priority",
    type=click.Choice(PRIORITIES),
    help="Which goes first when not all fit. Default: medium.",
)
@click.option(
    "--strict",
    is_flag=True,
    help="Block an agent that breaks a --forbid or --require option. Default: only warn it.",
)
@_constraint_options
@click.option(
    "--before",
    type=click.Choice([one.value for one in Before]),
    help="When a --require option must be met. Default: commit.",
)
@click.option("--message", default="", help="What to tell an agent that is blocked or warned.")
@click.option("--mistake", default="", help="For a correction: what went wrong.")
@click.option("--instead", default="", help="For a correction: what to do instead.")
@click.option("--file", "files", multiple=True, help="For a finding: a file that it cites.")
def command(
    kind: str,
    title: str,
    body: str,
    paths: Texts,
    triggers: Texts,
    when_command: Texts,
    when_error: Texts,
    when_text: Texts,
    summary: str,
    name: str,
    personal: bool,
    priority: str | None,
    strict: bool,
    before: str | None,
    message: str,
    mistake: str,
    instead: str,
    files: Texts,
    **patterns: Texts,
) -> None:
    """Write a new rule, memory or other item.

    \b
    KIND is one of:
      rule        a requirement, sent wherever its paths apply
      memory      background, sent when a prompt matches it
      correction  a mistake not to repeat
      skill       a procedure, which the agent reads when it needs it
      pattern     advice, sent once someone approves it
      finding     an unreviewed note about some files
      preference  how you like to work, kept outside the repo

    \b
    For example:
      pathrule add rule "Money is whole cents" --path api -b "Use integers."
    """
    root = find_root(".") if personal or kind in PERSONAL_KINDS else require_root()
    text = "\n\n".join(filter(None, [drafts.correction_body(mistake, instead), body]))
    when = {Watched.COMMAND: when_command, Watched.ERROR: when_error, Watched.TEXT: when_text}
    draft = drafts.Draft(
        kind=kind,
        title=title,
        body=text or _ask_for_body(),
        name=name,
        summary=summary,
        paths=paths or None,
        triggers=triggers,
        when=[Cue(watched, pattern) for watched in when for pattern in when[watched]],
        priority=priority or "",
        enforcement="strict" if strict else "",
        constraints=_constraints(patterns, message, before),
        files=files,
        is_personal=personal and kind not in PERSONAL_KINDS,
    )
    written = writer.write(root, draft, by_person=True)
    echo(f"Wrote {shown_path(root, str(written.file))}")
    if not written.item.is_approved:
        echo(f"Agents get it once it is approved: pathrule approve {written.item.name}")
    for warning in written.warnings:
        echo(warning, err=True)


def _constraints(patterns: dict[str, Texts], message: str, before: str | None) -> list[Constraint]:
    given = [Constraint(name, pattern, message) for name in TYPES for pattern in patterns[name]]
    if before and not any(one.is_requirement for one in given):
        raise click.UsageError("--before goes with --require-command or --require-change.")
    return [replace(one, before=before or "") if one.is_requirement else one for one in given]


def _ask_for_body() -> str:
    if sys.stdin.isatty():
        text = click.edit("", extension=".md") or ""
    else:
        text = decode(sys.stdin.buffer.read()).text
    if not text.strip():
        raise PathruleError("there is no text to write", "Pass --body, or pipe the text in.")
    return text
