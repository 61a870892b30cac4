"""Which required commands some commands run. A mention of one is no run."""

import time
from dataclasses import replace

from pathrule_hooks.guard.literals import possible_patterns
from pathrule_hooks.guard.matching import Revision, Search, new_matches
from pathrule_hooks.guard.script_paths import ScriptPaths
from pathrule_hooks.guard.subjects import command_subjects
from pathrule_hooks.guard.violations import Subject
from pathrule_hooks.knowledge.guarded_rule import ActiveRequirement
from pathrule_hooks.shell import data
from pathrule_hooks.shell.commands import Command
from pathrule_hooks.shell.script import Script
from pathrule_hooks.shell.subcommands import asks_for_help

# Of this thread's CPU time: for each spelling out of the commands, and for matching them.
_SECONDS = 0.45


def runs_of(script: Script, requirements: list[ActiveRequirement]) -> list[bool | None]:
    """Return, for each requirement, whether the script runs it, or None if time ran out."""
    commands = [command for command in script.commands if not _only_asks(command)]
    modules = [replace(one, words=one.words[2:]) for one in commands if _runs_module(one)]
    commands += [module for module in modules if module.words]
    try:
        return _runs_in(replace(script, commands=commands), requirements)
    except TimeoutError:
        return [None] * len(requirements)


def _runs_in(script: Script, requirements: list[ActiveRequirement]) -> list[bool | None]:
    subjects = _spelled_out(script)
    patterns = [pattern for requirement in requirements for pattern in requirement.patterns]
    possible = possible_patterns(patterns, [subject.after for subject in subjects])
    owners, searches = [], []
    for position, requirement in enumerate(requirements):
        for pattern, kinds in zip(requirement.patterns, requirement.subjects, strict=True):
            if pattern in possible:
                texts = [subject.after for subject in subjects if subject.kind in kinds]
                searches.append(Search(pattern, [Revision([], text) for text in texts]))
                owners.append(position)
    found = new_matches(searches, _SECONDS)
    naming = list(filter(_only_names_things, script.commands)) if any(found) else []
    mentions = (
        {one.after for one in _spelled_out(replace(script, commands=naming))} if naming else ()
    )
    results: list[bool | None] = [False] * len(requirements)
    for position, search, matches in zip(owners, searches, found, strict=True):
        if matches is None:
            results[position] = results[position] or None
        for match in matches or ():
            text = search.revisions[match.revision].after
            if text not in mentions or text.startswith((match.text, f"git {match.text}")):
                results[position] = True
    return results


def _spelled_out(script: Script) -> list[Subject]:
    paths = ScriptPaths(script, "", is_needed=False)
    return list(command_subjects(paths, time.thread_time() + _SECONDS))


def _runs_module(command: Command) -> bool:
    """Return whether a command is like `python -m pytest`, which is also a run of `pytest`."""
    return command.program.startswith("python") and command.words[1:2] == ["-m"]


def _only_asks(command: Command) -> bool:
    """Return whether a command asks a program for its help or its version."""
    words = command.words[2:] if _runs_module(command) else command.words
    return len(words) > 1 and (words[1:] == ["--version"] or asks_for_help(words))


def _only_names_things(command: Command) -> bool:
    """Return whether a command's operands are files, branches or text, as in `cat lint.log`."""
    return command.program in ("git", "gh") or not data.may_have_subcommands(command.program)
