import sys

import click

from pathrule_hooks.commands.common import (
    json_option,
    print_json,
    print_problems,
    use_index,
)
from pathrule_hooks.commands.terminal import echo
from pathrule_hooks.guard.diffs import check_diff
from pathrule_hooks.knowledge.problems import Problem
from pathrule_hooks.plurals import counted
from pathrule_hooks.reports.problems import workspace_problems
from pathrule_hooks.upkeep import path_repair
from pathrule_hooks.workspace.roots import require_own_knowledge, require_root, require_same_repo


@click.command("check")
@click.option("--staged", is_flag=True, help="Check that the staged changes follow the rules.")
@click.option("--diff", "ref", metavar="REF", help="Check all changes since this branch or commit.")
@click.option("--strict", is_flag=True, help="Exit 1 for warnings too.")
@click.option("--fix", is_flag=True, help="Update items' `paths` for files that git saw renamed.")
@json_option
def command(staged: bool, ref: str | None, strict: bool, fix: bool, as_json: bool) -> None:
    """Find broken or outdated items, or check a diff against the rules.

    It exits with 1 if there is an error.
    """
    if staged and ref:
        raise click.UsageError("Give --staged or --diff, not both.")
    if fix and (staged or ref):
        raise click.UsageError("--fix cannot be used with --staged or --diff.")
    root = require_root()
    problems: list[Problem] = []
    if fix:
        changes, problems = path_repair.fix_renamed_paths(require_own_knowledge(root))
        for change in changes:
            echo(f"fixed: {change}", err=as_json)
    if staged or ref:
        require_same_repo(root)
        problems = check_diff(root, ref)
    else:
        problems += use_index(root, lambda index: workspace_problems(index, root))
    errors = sum(problem.is_error for problem in problems)
    if as_json:
        print_json(problems)
    elif problems:
        print_problems(problems, err=False)
        echo(f"{counted(errors, 'error')}, {counted(len(problems) - errors, 'warning')}")
    else:
        echo("No problems.")
    if errors or (strict and problems):
        sys.exit(1)
