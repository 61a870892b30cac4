"""The types of constraint. Each says what its pattern is tried on, and what a match means."""

import re
from collections.abc import Set
from enum import Enum, StrEnum, auto
from functools import lru_cache

# In a pattern: an escaped character, or a set of characters.
_ESCAPE_OR_SET = re.compile(r"\\.|\[(?:\\.|[^\]\\]){1,200}\]")
# In a pattern: "no option comes next", as in `pytest (?!-x)`.
_NO_OPTION_NEXT = re.compile(r"\(\?!(?:\\s[+*]?| |\(\?:|\()*\\?-")


class SubjectKind(Enum):
    """What the guard can take from a tool call or a diff, and try a pattern on."""

    FILE = auto()
    # A file that changes, and that git already has.
    COMMITTED_FILE = auto()
    # A commit's message, or a pull request's title or body.
    MESSAGE = auto()
    COMMAND = auto()
    # A command with its options moved behind its subcommands.
    REORDERED = auto()
    PIPELINE = auto()
    # All of a script's commands on one line, for a pattern that spells out what joins them.
    SCRIPT = auto()


@lru_cache(maxsize=4096)
def command_kinds(pattern: str) -> frozenset[SubjectKind]:
    """Return what a pattern for commands is tried on. It spans only the operators it names."""
    kinds = {SubjectKind.COMMAND}
    if not _NO_OPTION_NEXT.search(pattern):
        kinds.add(SubjectKind.REORDERED)
    pieces = _ESCAPE_OR_SET.findall(pattern)
    if any("|" in piece and not piece.startswith("[^") for piece in pieces):
        kinds.add(SubjectKind.PIPELINE)
    # `[^;]` keeps a match within one command, so it names no operator.
    named = _ESCAPE_OR_SET.sub(lambda one: "" if one[0].startswith("[^") else one[0], pattern)
    if any(operator in named for operator in ("&&", ";", r"\|\|")):
        kinds.add(SubjectKind.SCRIPT)
    return frozenset(kinds)


class Before(StrEnum):
    """When a requirement must have been met."""

    COMMIT = "commit"
    PUSH = "push"
    STOP = "stop"

    @property
    def phrase(self) -> str:
        return "the turn ends" if self is Before.STOP else f"`git {self}`"


class ConstraintType:
    # Its key in a rule's file. `pathrule add` has an option of the same name, with this help.
    name: str
    help: str
    subject: SubjectKind
    # Whether its pattern is a list of paths. If not, it is a regular expression.
    takes_paths = False

    def subjects_for(self, pattern: str) -> Set[SubjectKind]:
        """Return what a pattern is tried on."""
        return command_kinds(pattern) if self.subject is SubjectKind.COMMAND else {self.subject}


class Prohibition(ConstraintType):
    """A match breaks the rule."""

    # What the call does wrong, given the subject's `path` and the `matched` text.
    offence: str
    # What the model is told if the constraint has no message of its own.
    default_message = "`{pattern}` is forbidden."


class Requirement(ConstraintType):
    """After a change within the rule's paths, a match is due. It takes `before`."""

    # What the model has to do, given the `pattern`.
    demand: str

    def timing(self, before: Before) -> str:
        """Return when it is due, in a reminder's words."""
        return f"before {before.phrase}"


class ForbidText(Prohibition):
    name = "forbid_text"
    help = "Text that edits must not add."
    subject = SubjectKind.FILE
    offence = "adding `{matched}` to {path}"


class ForbidPath(Prohibition):
    name = "forbid_path"
    help = "Files that must not change."
    subject = SubjectKind.FILE
    takes_paths = True
    offence = "changing {path}"


class ForbidCommand(Prohibition):
    name = "forbid_command"
    help = "Commands not to run."
    subject = SubjectKind.COMMAND
    offence = "running `{matched}`"


class ForbidMessage(Prohibition):
    name = "forbid_message"
    help = "Text that no commit message or pull request may have."
    subject = SubjectKind.MESSAGE
    offence = "having `{matched}` in the message"
    default_message = "No commit message or pull request may match `{pattern}`."


class FreezePath(Prohibition):
    name = "freeze_path"
    help = "Files that must not change once they are committed."
    subject = SubjectKind.COMMITTED_FILE
    takes_paths = True
    offence = "changing the committed file {path}"
    default_message = "Committed files in `{pattern}` stay as they are. Add a new file instead."


class RequireCommand(Requirement):
    name = "require_command"
    help = "A command that must run after an edit."
    subject = SubjectKind.COMMAND
    demand = "run a command that matches `{pattern}`"

    def timing(self, before: Before) -> str:
        return f"{super().timing(before)}, after your last edit"


class RequireChange(Requirement):
    name = "require_change"
    help = "Files of which one must change too."
    subject = SubjectKind.FILE
    takes_paths = True
    demand = "change a file that matches `{pattern}`"

    def timing(self, before: Before) -> str:
        once = ", once on a feature branch" if before is Before.PUSH else ""
        return super().timing(before) + once


_TABLE: tuple[Prohibition | Requirement, ...] = (
    ForbidText(),
    ForbidPath(),
    ForbidCommand(),
    ForbidMessage(),
    FreezePath(),
    RequireCommand(),
    RequireChange(),
)
TYPES = {one.name: one for one in _TABLE}
# A regular expression for any type's key, however its two words are joined.
ANY_KEY = "|".join(name.replace("_", "[-_ ]?") for name in TYPES)
