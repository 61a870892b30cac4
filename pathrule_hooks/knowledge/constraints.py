"""What a rule forbids, as written under `constraints`."""

import re
import warnings
from dataclasses import dataclass

from pathrule_hooks.errors import PathruleError
from pathrule_hooks.knowledge.braces import BraceAllowance
from pathrule_hooks.knowledge.front_matter import values
from pathrule_hooks.knowledge.front_matter.syntax import Field
from pathrule_hooks.knowledge.problems import Unreadable, cause_of
from pathrule_hooks.knowledge.text import one_line

TYPES = ("forbid_text", "forbid_path", "forbid_command")
STATUSES = ("active", "proposed", "rejected", "archived")
_TYPE_OF_KEY = {name.replace("_", ""): name for name in TYPES}
_SHAPE = f"Give it one of {', '.join(TYPES)}, a message and, optionally, a status."
# `re` goes through every character of a range such as `[一-龥]`, so a short line can take seconds.
_WIDE_RANGE = re.compile(r"(?<=(.))-(?:([^\0-\xff])|\\[uUN])")
_WIDEST_RANGE = 0x10000
_MAX_IN_RANGES = 1_000_000
_SHOWN = 50


@dataclass(frozen=True)
class Constraint:
    type: str
    pattern: str
    message: str = ""
    status: str = "active"
    line: int = 0
    status_line: int = 0
    # A list's expressions. Each has its own flags and groups, so `pattern` only shows them.
    entries: tuple[str, ...] = ()

    @property
    def explanation(self) -> str:
        return self.message or f"`{self.pattern}` is forbidden."


def read_constraints(field: Field) -> tuple[list[Constraint], list[Unreadable]]:
    """The constraints that can be used, and why each of the others cannot."""
    usable: list[Constraint] = []
    faults: list[Unreadable] = []
    braces, in_ranges = BraceAllowance(), 0
    records = values.as_records(field)
    for record in records:
        try:
            constraint = _read(record, braces)
            in_ranges += (own := _in_ranges(constraint))
            if own and in_ranges > _MAX_IN_RANGES:
                raise PathruleError(
                    f"the rule's ranges span more than {_MAX_IN_RANGES:,} characters",
                    "Use \\w, or split the rule.",
                )
            validate(constraint)
            usable.append(constraint)
        except Exception as error:  # whatever is wrong with one, the others hold
            cause = f"this constraint is not enforced: {cause_of(error)}"
            faults.append(Unreadable(record[0].line, cause))
    if not records and field.inline.startswith(("{", "[{")):
        faults.append(Unreadable(field.line, "this constraint is empty", _SHAPE))
    return usable, faults


def validate(constraint: Constraint) -> None:
    if constraint.status not in STATUSES:
        raise PathruleError(f"`{constraint.status}` is no status", f"Use {', '.join(STATUSES)}.")
    if not constraint.pattern:
        raise PathruleError(f"{constraint.type} is empty", "Give it a pattern.")
    if constraint.type == "forbid_path":
        values.clean_paths([constraint.pattern])
        return
    for pattern in constraint.entries or (constraint.pattern,):
        _compile(pattern)


def _compile(pattern: str) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, RecursionError, OverflowError, ValueError) as error:
        shown = pattern if len(pattern) <= _SHOWN else f"{pattern[:_SHOWN]}…"
        raise PathruleError(
            f"`{shown}` is not a regular expression ({str(error)[:200]})",
            "Put a backslash before each of ( ) [ ] * + ? that you mean literally.",
        ) from None


def _in_ranges(constraint: Constraint) -> int:
    """About how many characters the pattern's ranges span, beyond Latin-1."""
    if constraint.type == "forbid_path" or "[" not in constraint.pattern:
        return 0
    return sum(
        min(abs(ord(last) - ord(first)), _WIDEST_RANGE) if last else _WIDEST_RANGE
        for first, last in _WIDE_RANGE.findall(constraint.pattern)
    )


def _read(record: list[Field], braces: BraceAllowance) -> Constraint:
    fields = {field.key: field for field in record}
    unknown = fields.keys() - {"message", "status", *_TYPE_OF_KEY}
    chosen = [field for field in record if field.key in _TYPE_OF_KEY]
    if unknown:
        raise PathruleError(f"`{min(unknown)}` is not one of its keys", _SHAPE)
    if len(chosen) != 1 or len(fields) != len(record):
        raise PathruleError("it must forbid exactly one thing", _SHAPE)
    below = (
        text for field in record if field.inline[:1] not in ("|", ">") for _, text in field.nested
    )
    if any(re.match(r"\s*status\s*:", text, re.IGNORECASE) for text in below):
        raise PathruleError("its status is indented too far", "Line it up with its other keys.")
    forbidden, status = chosen[0], fields.get("status")
    is_path = forbidden.key == "forbidpath"
    entries = () if is_path else _entries(forbidden)
    if is_path:
        pattern = ", ".join(values.as_paths(forbidden, braces))
    elif entries is None:
        pattern = values.as_pattern(forbidden)
    else:
        pattern = "|".join(f"(?:{entry})" for entry in entries)
    return Constraint(
        type=_TYPE_OF_KEY[forbidden.key],
        pattern=pattern,
        message=one_line(values.as_text(fields["message"])) if "message" in fields else "",
        status=values.as_word(status) if status else "active",
        line=record[0].line,
        status_line=status.line if status else 0,
        entries=entries or (),
    )


def _entries(field: Field) -> tuple[str, ...] | None:
    """A list of patterns forbids each. Unquoted, `[abc]` could be a list or a set of letters."""
    is_bulleted = not field.inline and any(text.lstrip()[:2] == "- " for _, text in field.nested)
    if is_bulleted or re.match(r"""\[\s*["']|\[(?=[^\]]*, )[^\]]*+\]$""", field.inline):
        return tuple(values.as_list(field, prose=True))
    if re.fullmatch(r"\[[^\]]*\]", field.inline):
        raise PathruleError(f"`{field.inline}` could be a list or a pattern", "Put it in quotes.")
    return None
