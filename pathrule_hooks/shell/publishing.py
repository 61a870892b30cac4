"""The commands that commit, push or open a pull request, and the messages that they carry."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from pathrule_hooks.shell.commands import Command, Stream
from pathrule_hooks.shell.machine import UNKNOWN
from pathrule_hooks.shell.options import Arguments
from pathrule_hooks.shell.script import Script

# The options that take a value, which could otherwise pass for an option itself.
_GIT_OPTIONS = "-m -F -C -c -t -o --message --file --trailer --author --date --push-option"
# With one of these, the verb makes no commit or sends none.
_IDLE_OPTIONS = {
    "commit": "--dry-run --short --porcelain --help -h",
    "merge": "--abort --quit --help -h",
    "push": "--dry-run -n --delete -d --help -h",
}
_ELSEWHERE = ("--git-dir", "--work-tree", "GIT_DIR=", "GIT_WORK_TREE=")
_PULL_REQUEST_VERBS = ("create", "new", "edit", "update", "merge")
# For each way to name a pull request: the options for its title, its body and its body's file.
_PULL_REQUEST_OPTIONS = {
    ("gh", "pr"): ("-t --title --subject", "-b --body", "-F --body-file"),
    ("glab", "mr"): ("-t --title", "-d --description", ""),
}
_PLAIN_REVISION = re.compile(r"\w[\w./~^-]*")
# A trailer's key, and the separator that ends it.
_TRAILER_KEY = re.compile(r"([A-Za-z0-9-]+)[ \t]*[:=]")
_TRAILER_BLOCK = re.compile(r"\S\n\n+(?:[A-Za-z0-9-]+: .*+\n?){1,50}\Z")


@dataclass(frozen=True)
class Message:
    command: Command
    text: str


def git_verb(command: Command) -> str:
    """Return "commit", "merge" or "push" if the command does that in its folder's repo."""
    if command.program == "glab":
        return "push" if _pushes_merge_request(command.words) else ""
    verb = command.words[1] if command.program == "git" and len(command.words) > 1 else ""
    if verb not in _IDLE_OPTIONS or git_arguments(command).has(_IDLE_OPTIONS[verb]):
        return ""
    settings = [*command.global_options, *(word for one in command.wrappers for word in one)]
    return "" if any(word.startswith(_ELSEWHERE) for word in settings) else verb


def _pushes_merge_request(words: list[str]) -> bool:
    """Return whether `glab` pushes the branch. Without a terminal, `gh pr create` never does."""
    if words[1:3] not in (["mr", "create"], ["mr", "new"]):
        return False
    arguments = Arguments(words, " ".join(_PULL_REQUEST_OPTIONS["glab", "mr"]))
    is_idle = arguments.has("-h --help") or "false" in arguments.values("--push")
    return arguments.has("--push -f --fill") and not is_idle


def pushed_revisions(command: Command) -> tuple[str, ...]:
    """Return what a push sends, as arguments for `git rev-parse`. In doubt, that is HEAD."""
    arguments = git_arguments(command)
    if command.program != "git":
        return ("HEAD",)
    if arguments.has("--all --branches --mirror"):
        return ("--branches",)
    # The first operand is the remote, and each other is `[+]SOURCE[:TARGET]` or `tag NAME`.
    sources = [one.lstrip("+").partition(":")[0] for one in arguments.operands[1:] if one != "tag"]
    if not sources:
        return ("--tags",) if arguments.has("--tags") else ("HEAD",)
    return tuple(one if _PLAIN_REVISION.fullmatch(one) else "HEAD" for one in sources if one)


def git_arguments(command: Command) -> Arguments:
    return Arguments(command.words[1:], _GIT_OPTIONS)


def new_repos(script: Script) -> tuple[str, ...]:
    """Return the folder of each repo that a script makes, with a final slash."""
    folders = []
    for command in script.commands:
        if command.program == "git" and command.words[1:2] in (["init"], ["clone"]):
            operands = Arguments(command.words[1:], "-b --branch --initial-branch --depth").operands
            name = operands[-1].rstrip("/").removesuffix(".git") if operands else "."
            if command.words[1] == "clone" and len(operands) == 1:
                name = name.rpartition("/")[2]
            if made := script.machine.locate(command.folder, name):
                folders.append(f"{made}/")
    return tuple(folders)


def messages_in(script: Script, read_file: Callable[[str], str]) -> list[Message]:
    """Return what is known of each message. A pull request's is its title and then its body.

    Where the subject line is not given, it is left blank, so that nothing else passes for it.
    """
    written = {output.path: output.stream for output in script.outputs}

    def text_of(command: Command, name: str) -> str:
        path = script.machine.locate(command.folder, name)
        stream = command.stdin if name in ("-", "/dev/stdin") else Stream(files=[path])
        files = (
            written[file].text if file in written else read_file(file) for file in stream.files
        )
        return stream.text + "".join(files)

    messages = []
    for command in script.commands:
        words, parts = command.words, []
        if git_verb(command) in ("commit", "merge"):
            arguments = git_arguments(command)
            parts = arguments.values("-m --message")
            parts += [text_of(command, name) for name in arguments.values("-F --file")]
            if not parts or arguments.has("--fixup --squash"):
                parts.insert(0, "")
            parts = [_with_trailers("\n\n".join(parts).rstrip(), _trailers(command))]
        elif len(words) > 2 and words[2] in _PULL_REQUEST_VERBS:
            title, body, file = _PULL_REQUEST_OPTIONS.get((command.program, words[1]), ("", "", ""))
            arguments = Arguments(words, f"{title} {body} {file}")
            parts = (arguments.values(title) or [""]) + arguments.values(body)
            parts += [text_of(command, name) for name in arguments.values(file)]
        if known := _known_part("\n\n".join(parts)):
            messages.append(Message(command, known))
    return messages


def _trailers(command: Command) -> list[str]:
    """Return the lines that `--signoff` and `--trailer` add, as git writes them."""
    arguments = git_arguments(command)
    # To a merge, `-s` names a strategy.
    signs_off = arguments.has("-s --signoff" if command.words[1] == "commit" else "--signoff")
    lines = ["Signed-off-by: …"] if signs_off else []
    for given in arguments.values("--trailer"):
        found = _TRAILER_KEY.match(given)
        key, value = (found[1], given[found.end() :]) if found else (given, "")
        lines.append(f"{key.strip()}: {value.strip()}")
    return lines


def _with_trailers(text: str, trailers: list[str]) -> str:
    """Add trailers to those that end a message, or else as a paragraph of their own."""
    gap = "\n" if trailers and _TRAILER_BLOCK.search(text) else "\n\n"
    return text + gap + "\n".join(trailers)


def _known_part(text: str) -> str:
    """Return a message with each line left blank that starts with an unknown value."""
    lines = ["" if line.startswith(UNKNOWN) else line for line in text.split("\n")]
    return "\n".join(lines).replace(UNKNOWN, "").rstrip()
