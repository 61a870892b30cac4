"""The files that a script plainly writes or deletes. A program can always hide more."""

import posixpath
from dataclasses import replace

from pathrule_hooks.shell.allowance import Allowance
from pathrule_hooks.shell.changes import Change
from pathrule_hooks.shell.commands import Command, FileOutput, Stream
from pathrule_hooks.shell.editors import edited_in_place
from pathrule_hooks.shell.find import found_by
from pathrule_hooks.shell.machine import UNKNOWN, Machine, is_device
from pathrule_hooks.shell.options import Arguments
from pathrule_hooks.shell.patches import changes_in_diff
from pathrule_hooks.shell.printing import git_top_level
from pathrule_hooks.shell.script import Script
from pathrule_hooks.shell.wildcards import has_wildcard, matching_paths

_STEPS_FOR_A_PATH = 10
_DELETERS = ("rm", "rmdir", "unlink", "shred", "trash", "rimraf")
_COPIERS = ("cp", "mv", "ln", "install", "rsync", "ditto")
_EDITORS = ("sed", "gsed", "perl", "ruby", "awk", "gawk")
_TARGET = "-t --target-directory"
# The options that take a value, which is then no operand.
_OPTIONS_WITH_VALUE = {
    **dict.fromkeys(("cp", "mv", "ln"), f"{_TARGET} -S --suffix"),
    "install": f"{_TARGET} -S -m -o -g --suffix --mode --owner --group",
    "rsync": "-e -f --rsh --filter --exclude --include --exclude-from --include-from --files-from",
    "ditto": "--arch --bom",
    "shred": "-n -s --iterations --size --random-source",
    "touch": "-r -d -t --reference --date",
    "truncate": "-r -s --reference --size",
    "curl": "-o -d -H -X -u -A -F -w --output",
    "wget": "-O -P -o --output-document --directory-prefix",
    "sort": "-o -k -t --output",
    "tar": "-C -f --directory --file",
    "unzip": "-d",
    "patch": "-p -d -i --strip --directory --input",
    "restore": "-s --source",
    "checkout": "-b -B --orphan",
}
_OUTPUT_OPTIONS = {"curl": "-o --output", "wget": "-O --output-document", "sort": "-o --output"}
_OTHER_WRITERS = "find tee sponge touch truncate dd patch tar unzip".split()
_WRITERS = frozenset((*_DELETERS, *_COPIERS, *_EDITORS, *_OUTPUT_OPTIONS, *_OTHER_WRITERS))
_WRITING_GIT_VERBS = ("rm", "mv", "apply", "checkout", "restore")
_HEAD = {"HEAD", "@"}
_SHOWING_A_FILE = (["show"], ["cat-file", "-p"], ["cat-file", "blob"])
_EXCLUDING_PATHSPECS = (":!", ":^", ":(exclude")


def changes_in(script: Script, allowance: Allowance) -> list[Change]:
    """Return a script's changes with absolute paths, until the allowance is exceeded."""
    changes = []
    for output in script.outputs:
        steps = _STEPS_FOR_A_PATH * (1 + len(output.stream.files))
        if allowance.spend(steps) and not _restores(output, script.machine):
            written = _stream_to_file(output.stream, output.path, output.appends)
            changes += [replace(change, made_by=output.after) for change in written]
    programs = _FilePrograms(script, allowance)
    for command in script.commands:
        changes += [replace(change, made_by=command) for change in programs.follow(command)]
    return changes


def _restores(output: FileOutput, machine: Machine) -> bool:
    """Return whether a write is `git show HEAD:f > f`, which undoes a change like `git restore`."""
    command = output.after
    if not command or command.program != "git" or command.words[1:-1] not in _SHOWING_A_FILE:
        return False
    commit, _, name = command.words[-1].partition(":")
    is_relative = name.startswith(("./", "../"))
    folder = command.folder if is_relative else git_top_level(command.folder, machine)
    # The redirection must be git's own, and not that of a group which prints more.
    targets = [one.target for one in command.redirects if one.operator in (">", ">|", "1>")]
    return (
        commit in _HEAD
        and not (output.appends or output.stream.text)
        and machine.locate(folder, name) == output.path
        and [machine.locate(command.shell_folder, one) for one in targets] == [output.path]
    )


def _stream_to_file(stream: Stream, path: str, appends: bool) -> list[Change]:
    copies = [Change(path, "", "", origin=file) for file in stream.files]
    return [Change(path, "" if appends else None, stream.text.replace(UNKNOWN, "")), *copies]


class _FilePrograms:
    """What the everyday file programs do to the files that they are given."""

    def __init__(self, script: Script, allowance: Allowance) -> None:
        self._machine = script.machine
        self._allowance = allowance
        # Files that the script itself writes are not on disk yet.
        self._written = {output.path: output.stream for output in script.outputs}

    def follow(self, command: Command) -> list[Change]:
        """Return the changes that a command makes, and remember what `tee` writes."""
        is_git = command.program == "git" and len(command.words) > 1
        words = command.words[1:] if is_git else command.words
        program, folder = words[0] if is_git else command.program, command.folder
        if program not in (_WRITING_GIT_VERBS if is_git else _WRITERS):
            return []
        arguments = Arguments(words, _OPTIONS_WITH_VALUE.get(program, ""))
        is_dry_run = arguments.has("-n") and (is_git or program == "rsync")
        if is_dry_run or arguments.has("--dry-run --help --cached --check --stat"):
            return []
        if program in _DELETERS or (program == "find" and "-delete" in words):
            names = found_by(words) if program == "find" else arguments.operands
            return [Change(path, None, None) for path in self._paths(folder, names)]
        if program in _COPIERS:
            return self._copies(folder, program, arguments)
        if program in _EDITORS:
            return self._edits(folder, program, words)
        if program in ("patch", "apply"):
            return self._patches(command, arguments)
        if program in ("tee", "sponge"):
            paths, appends = self._paths(folder, arguments.operands), arguments.has("-a --append")
            self._written.update(dict.fromkeys(paths, command.stdin))
            return [one for path in paths for one in _stream_to_file(command.stdin, path, appends)]
        if is_git:
            return self._checkouts(folder, words, arguments)
        names = _written_with_unknown_text(program, words, arguments)
        return [Change(path, "", "") for path in self._paths(folder, names)]

    def _checkouts(self, folder: str, words: list[str], arguments: Arguments) -> list[Change]:
        """Return what git overwrites. Only git knows which files of a folder differ, so all count.

        A command that excludes paths is taken to spare the forbidden ones.
        """
        names = self._taken_from_another_commit(folder, words, arguments)
        excludes = any(name.startswith(_EXCLUDING_PATHSPECS) for name in names)
        return [
            Change(path, "", "", is_recursive=not excludes and self._machine.is_folder(path))
            for path in self._paths(folder, names)
        ]

    def _taken_from_another_commit(
        self, folder: str, words: list[str], arguments: Arguments
    ) -> list[str]:
        """Return the files that `git checkout` or `git restore` overwrites.

        Going back to HEAD is how a forbidden change is undone, so that does not count.
        """
        names, sources = arguments.operands, arguments.values("-s --source")
        if arguments.has("--ours --theirs -2 -3"):
            return names
        if words[0] == "checkout" and names:
            if "--" in words:
                starts_with_commit = arguments.operand_positions[0] < words.index("--")
            else:
                starts_with_commit = not any(
                    map(self._machine.exists, self._paths(folder, names[:1]))
                )
            if starts_with_commit:
                sources, names = names[:1], names[1:]
        return names if set(sources) - _HEAD else []

    def _copies(self, folder: str, program: str, arguments: Arguments) -> list[Change]:
        names = arguments.operands
        folders = [] if program == "rsync" else arguments.values(_TARGET)
        if program == "ln" and len(names) == 1:
            folders = ["."]
        if len(names) + len(folders) < 2 or (program == "install" and arguments.has("-d")):
            return []
        destination = folders[-1] if folders else names.pop()
        target = self._machine.locate(folder, destination)
        is_into_folder = (
            bool(folders)
            or len(names) > 1
            or destination.endswith("/")
            or (self._machine.is_folder(target) and not arguments.has("-T"))
        )
        is_move = program == "mv" or arguments.has("--remove-source-files")
        changes = []
        for name in names:
            # `cp -r a/. b`, `rsync a/ b` and `ditto a b` copy what is in the folder.
            only_contents = name.endswith("/.") or (program == "rsync" and name.endswith("/"))
            for source in self._paths(folder, [name]) or [""]:
                is_merged = only_contents or (
                    program == "ditto" and self._machine.is_folder(source)
                )
                inside = f"{target}/{posixpath.basename(source) or '…'}"
                path = inside if is_into_folder and not is_merged else target
                if target:
                    changes += self._copy(source, path)
                if is_move and source:
                    changes.append(Change(source, None, None))
        return changes

    def _copy(self, source: str, path: str) -> list[Change]:
        if source in self._written:
            return _stream_to_file(self._written[source], path, appends=False)
        return [Change(path, "", "", origin=source)]

    def _edits(self, folder: str, program: str, words: list[str]) -> list[Change]:
        names, edits = edited_in_place(program, words)
        paths = self._paths(folder, names)
        if not self._allowance.spend(len(paths) * len(edits)):
            return []
        return [replace(edit, path=path) for path in paths for edit in edits]

    def _patches(self, command: Command, arguments: Arguments) -> list[Change]:
        diff = command.stdin
        for path in self._paths(
            command.folder, arguments.operands + arguments.values("-i --input")
        ):
            diff = self._written.get(path, diff)
        changes = changes_in_diff(diff.text.replace(UNKNOWN, ""), arguments.has("-R --reverse"))
        folder = posixpath.join(command.folder, *arguments.values("-d --directory")[-1:])
        return [change.seen_from(self._machine.expand(folder)) for change in changes]

    def _paths(self, folder: str, words: list[str]) -> list[str]:
        """Return the absolute paths of the files that words name, with wildcards expanded."""
        paths = []
        for word in words:
            if not self._allowance.spend(_STEPS_FOR_A_PATH):
                break
            path = self._machine.locate(folder, word)
            if path and has_wildcard(word):
                paths += matching_paths(path, self._machine, self._allowance)
            elif path and not is_device(path):
                paths.append(path)
        return paths


def _written_with_unknown_text(program: str, words: list[str], arguments: Arguments) -> list[str]:
    """Return the files that a program writes with text that is not in its words."""
    if program in _OUTPUT_OPTIONS:
        return [name for name in arguments.values(_OUTPUT_OPTIONS[program]) if name != "-"]
    if program == "dd":
        return [word.removeprefix("of=") for word in words if word.startswith("of=")]
    if program == "unzip":
        return [f"{folder}/…" for folder in arguments.values("-d")]
    if program == "tar":
        extracts = arguments.has("-x --extract") or (len(words) > 1 and words[1].startswith("x"))
        return [f"{folder}/…" for folder in arguments.values("-C --directory") if extracts]
    return arguments.operands if program in ("touch", "truncate") else []
