"""The `pathrule` command. A verb's module is imported only when that verb runs."""

import importlib
import io
import os
import sys

import click

from pathrule_hooks import __version__
from pathrule_hooks.commands.terminal import echo, escape_control_characters
from pathrule_hooks.errors import PathruleError
from pathrule_hooks.visible import visible

VERBS = {
    "Start here": ("install", "init", "status", "add", "review", "report", "doctor"),
    "Find and change rules and memories": ("list", "search", "read", "edit", "archive", "check"),
    "See what agents get": ("explain", "context", "session", "stats"),
    "Decide on what agents learn": ("learn", "approve", "reject"),
    "Work with other repos and tools": ("library", "import", "compile", "mcp"),
    "Seldom needed": ("engine", "enrich", "hook", "uninstall"),
}
_WIDTH = 80


def _load(verb: str) -> click.Command:
    module = "import_" if verb == "import" else verb
    command: click.Command = importlib.import_module(f"{__package__}.{module}").command
    return command


class _Verbs(click.Group):
    """Loads verbs on demand, lists them under headings, and shows errors without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [verb for verbs in VERBS.values() for verb in verbs]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in self.list_commands(ctx) else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        verbs = self.list_commands(ctx)
        if args[0] == "help" and not ctx.resilient_parsing:
            topic = [word for word in args[1:] if word != "help" and not word.startswith("-")]
            if not topic:
                click.echo(ctx.get_help())
                ctx.exit()
            args = [*topic, "--help"]
        if args[0] not in verbs and not ctx.resilient_parsing:
            # It imports difflib, which is large and needed only for a mistake.
            from pathrule_hooks.commands.hints import commands_meant_by

            if near := commands_meant_by(args[0], verbs):
                choices = " or ".join(f"`pathrule {words}`" for words in near)
                ctx.fail(f"No such command {args[0]!r}. Did you mean {choices}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        longest = max(map(len, self.list_commands(ctx)))
        for heading, verbs in VERBS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [
                        (verb.ljust(longest), _load(verb).get_short_help_str(_WIDTH))
                        for verb in verbs
                    ]
                )

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except PathruleError as error:
            raise click.ClickException(visible(str(error))) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
            raise click.ClickException(f"{where}{error.strerror or error}") from None


# The guarded streams would spell out a colour's escape, so click is told to drop it.
@click.group(cls=_Verbs, context_settings={"help_option_names": ["-h", "--help"], "color": False})
@click.version_option(__version__, prog_name="pathrule")
def _pathrule() -> None:
    """Give coding agents your team's rules and memories, when a task needs them.

    Run `pathrule install` once, and `pathrule init` in each repo. An item is one rule, memory
    or skill. `pathrule help COMMAND` says more about a command.
    """


def main() -> None:
    escape_control_characters()
    # Left to itself, click would print an error as one long line.
    try:
        sys.exit(_pathrule(prog_name="pathrule", standalone_mode=False))
    except click.ClickException as error:
        shown = io.StringIO()
        error.show(shown)
        echo(shown.getvalue().removesuffix("\n"), err=True)
        sys.exit(error.exit_code)
    except click.Abort:
        echo("Aborted!", err=True)
        sys.exit(1)
