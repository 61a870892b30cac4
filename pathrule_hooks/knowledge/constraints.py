"""What a rule forbids, as written under `constraints`."""

import re
import warnings
from dataclasses import dataclass

from pathrule_hooks.errors import PathruleError
from pathrule_hooks.knowledge.front_matter import values
from pathrule_hooks.knowledge.front_matter.syntax import Field
from pathrule_hooks.knowledge.problems import Unreadable
from pathrule_hooks.knowledge.text import one_line

TYPES = ("forbid_text", "forbid_path", "forbid_command")
STATUSES = ("active", "proposed", "rejected", "archived")
_TYPE_OF_KEY = {name.replace("_", ""): name for name in TYPES}
_SHAPE = f"Give it one of {', '.join(TYPES)}, a message and, optionally, a status."


@dataclass(frozen=True)
class Constraint:
    type: str
    pattern: str
    message: str = ""
    status: str = "active"
    line: int = 0
    status_line: int = 0

    @property
    def explanation(self) -> str:
        return self.message or f"`{self.pattern}` is forbidden."


def read_constraints(field: Field) -> tuple[list[Constraint], list[Unreadable]]:
    """The constraints that can be used, and why each of the others cannot."""
    usable: list[Constraint] = []
    faults: list[Unreadable] = []
    for record in values.as_records(field):
        try:
            usable.append(_read(record))
        except PathruleError as error:
            faults.append(Unreadable(record[0].line, f"this constraint is not enforced: {error}"))
    return usable, faults


def validate(constraint: Constraint) -> None:
    if constraint.status not in STATUSES:
        raise PathruleError(f"`{constraint.status}` is no status", f"Use {', '.join(STATUSES)}.")
    if not constraint.pattern:
        raise PathruleError(f"{constraint.type} is empty", "Give it a pattern.")
    if constraint.type == "forbid_path":
        values.clean_paths([constraint.pattern])
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(constraint.pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise PathruleError(
            f"`{constraint.pattern}` is not a regular expression ({error})",
            "Put a backslash before each of ( ) [ ] * + ? that you mean literally.",
        ) from None


def _read(record: list[Field]) -> Constraint:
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
    constraint = Constraint(
        type=_TYPE_OF_KEY[forbidden.key],
        pattern=", ".join(values.as_paths(forbidden)) if is_path else _expression(forbidden),
        message=one_line(values.as_text(fields["message"])) if "message" in fields else "",
        status=values.as_word(status) if status else "active",
        line=record[0].line,
        status_line=status.line if status else 0,
    )
    validate(constraint)
    return constraint


def _expression(field: Field) -> str:
    """A list of patterns forbids each. Unquoted, `[abc]` could be a list or a set of letters."""
    is_bulleted = not field.inline and any(text.lstrip()[:2] == "- " for _, text in field.nested)
    if is_bulleted or re.match(r"""\[\s*["']|\[[^\]]*, [^\]]*\]$""", field.inline):
        return "|".join(f"(?:{entry})" for entry in values.as_list(field, prose=True))
    if re.fullmatch(r"\[[^\]]*\]", field.inline):
        raise PathruleError(f"`{field.inline}` could be a list or a pattern", "Put it in quotes.")
    return values.as_pattern(field)
