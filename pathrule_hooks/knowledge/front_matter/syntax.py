"""Splitting a file into front matter fields and a body.

Most front matter in the wild is not valid YAML, and YAML misreads some that is (`title: No`,
`paths: !vendor`). So the lines are split by key here, and `values` reads each field.
"""

import re
from dataclasses import dataclass, field

from pathrule_hooks.knowledge.problems import Unreadable
from pathrule_hooks.knowledge.text import outside_fences, trim_blank_lines

PATH_KEYS = ("paths", "path", "globs", "glob", "applyto")

_FENCE = re.compile(r"\s*(?:-{3,}|[—–][—–-]*)\s*")
_KEY = re.compile(r"""["']?([^\W\d][\w .-]{0,40}?)["']?\s*[:：](.*)""")
_DECISIVE = re.compile(r"""[^\w*]*(paths?|globs?|apply_?to|status)["']?\s*[:=：].*""", re.I)
_LOOSE_FENCE = re.compile(r"\s*(?:[-+—–]{2,}|\{|<!--)\s*")
_FIELD_LIKE = re.compile(r"""\s*(?:- |["']?[\w-]+["']?\s*[:=])""")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff")) | dict.fromkeys(
    map(ord, "\u00a0\u202f\u3000"), " "
)
_LINES_SEARCHED = 100
_LINES_NEAR_THE_TOP = 15


@dataclass
class Field:
    """One key. `line` counts from 1, and `nested` holds the lines below it with their numbers."""

    key: str
    inline: str
    line: int
    nested: list[tuple[int, str]] = field(default_factory=list)

    @property
    def last_line(self) -> int:
        filled = [number for number, text in self.nested if not is_filler(text)]
        return filled[-1] if filled else self.line


@dataclass(frozen=True)
class Document:
    fields: list[Field]
    body: str
    # The line of the closing `---`, or 0 without front matter.
    closing_line: int = 0

    def get(self, *keys: str) -> Field | None:
        return next((found for found in self.fields if found.key in keys), None)


def parse(text: str) -> Document:
    lines = text.split("\n")
    cleaned = [line.translate(_INVISIBLE).rstrip() for line in lines]
    start = next((at for at, line in enumerate(cleaned) if line.strip()), 0)
    if not _FENCE.fullmatch(cleaned[start]):
        _refuse_stray_keys(cleaned, 0)
        return Document([], trim_blank_lines(text))
    end = _closing_fence(cleaned, start)
    fields = split_fields([(at + 1, cleaned[at]) for at in range(start + 1, end)])
    if not fields:
        _refuse_stray_keys(cleaned, end + 1)
    _refuse_second_header(cleaned, end + 1, {found.key for found in fields})
    return Document(fields, trim_blank_lines("\n".join(lines[end + 1 :])), end + 1)


def split_fields(lines: list[tuple[int, str]]) -> list[Field]:
    """Group `key: value` lines with the deeper lines and list entries that follow each."""
    fields: list[Field] = []
    margin = next((indent_of(text) for _, text in lines if not is_filler(text)), 0)
    for number, text in lines:
        continues = indent_of(text) > margin or text.lstrip().startswith(("-", "]", "* "))
        found = None if continues else _KEY.fullmatch(text.strip())
        if found:
            fields.append(Field(plain_key(found[1]), found[2].strip(), number))
        elif fields and (continues or is_filler(text) or _is_open(fields[-1])):
            fields[-1].nested.append((number, text))
        elif not is_filler(text):
            raise Unreadable(
                number, f"`{text.strip()[:40]}` is not a front matter field", "Write `key: value`."
            )
    return fields


def plain_key(key: str) -> str:
    return re.sub(r"[ _-]", "", key.lower())


def indent_of(text: str) -> int:
    return len(text) - len(text.lstrip())


def is_filler(text: str) -> bool:
    return text.lstrip()[:1] in ("", "#")


def _is_open(last: Field) -> bool:
    written = " ".join([last.inline, *(text for _, text in last.nested)]).strip()
    is_open_quote = written[:1] in ("'", '"') and written.count(written[0]) == 1
    return is_open_quote or (written.startswith("[") and written.count("[") > written.count("]"))


def _closing_fence(lines: list[str], start: int) -> int:
    for at in range(start + 1, len(lines)):
        is_fence = _FENCE.fullmatch(lines[at]) or lines[at].strip() == "..."
        if is_fence and indent_of(lines[at]) <= indent_of(lines[start]) + 1:
            return at
    raise Unreadable(start + 1, "the front matter is never closed", "End it with a line of `---`.")


def _refuse_stray_keys(lines: list[str], start: int) -> None:
    """Front matter that we took for body text would leave an item unscoped and approved."""
    top = lines[start : start + _LINES_SEARCHED]
    opening = next((line.strip() for line in top if line.strip()), "")
    fenced = opening.lower() in ("```", "```yaml", "```yml", "```markdown", "```md")
    wraps_front_matter = fenced and any(_FENCE.fullmatch(line) for line in top[1:3])
    in_header = True
    for at, line in enumerate(top) if wraps_front_matter else outside_fences(top):
        if _LOOSE_FENCE.fullmatch(line):
            in_header = at < _LINES_NEAR_THE_TOP
        elif _DECISIVE.fullmatch(line) and (in_header or _leads_to_fence(top[at:])):
            raise _stray(start + at, line)
        elif line.strip() and not _FIELD_LIKE.match(line):
            in_header = False


def _refuse_second_header(lines: list[str], start: int, keys: set[str]) -> None:
    """More fields and another fence, straight after the front matter, may hold what it lacks."""
    top = lines[start : start + _LINES_SEARCHED]
    for at, line in enumerate(top):
        if line.strip() and not (_LOOSE_FENCE.fullmatch(line) or _FIELD_LIKE.match(line)):
            return
        found = _DECISIVE.fullmatch(line)
        same = {"status"} if found and found[1].lower() == "status" else set(PATH_KEYS)
        if found and keys.isdisjoint(same) and _leads_to_fence(top[at:]):
            raise _stray(start + at, line)


def _leads_to_fence(lines: list[str]) -> bool:
    after_fields = next((line for line in lines if not _FIELD_LIKE.match(line)), "")
    return _LOOSE_FENCE.fullmatch(after_fields) is not None


def _stray(position: int, line: str) -> Unreadable:
    return Unreadable(
        position + 1,
        f"`{line.strip()[:40]}` looks like front matter, but is not at the top of the file",
        "Start the file with all its fields between two lines of `---`.",
    )
