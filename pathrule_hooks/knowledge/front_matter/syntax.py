"""Splitting a file into front matter fields and a body.

Most front matter in the wild is not valid YAML, and YAML misreads some that is (`title: No`,
`paths: !vendor`). So the lines are split by key here, and `values` reads each field.
"""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from pathrule_hooks.knowledge.front_matter.vocabulary import PATH_KEYS as PATH_KEYS
from pathrule_hooks.knowledge.front_matter.vocabulary import is_known
from pathrule_hooks.knowledge.problems import Unreadable
from pathrule_hooks.knowledge.text import outside_fences, trim_blank_lines

MAX_CHARACTERS = 64 * 1024

_FENCE = re.compile(r"\s*(?:-{3,}|[—–][—–-]*)\s*")
_KEY = re.compile(r"""["']?([^\W\d][\w .-]{0,40}?)["']?\s*[:：](.*)""")
_COLON = r"""["']?\s*+[:=：]"""
_FORBID = r"forbid[_ -]?(?:text|path|command)"
# Prose also says "Enforcement:" and "Constraints:", so those count only with a rule's values.
_DECISIVE_WORD = re.compile(
    rf"""(paths?|globs?|apply_?to|filematchpattern|status|{_FORBID}"""
    rf"""|enforcement(?={_COLON}[\s"']*+strict[\s"',]*+(?:#|$))"""
    rf"""|constraints(?={_COLON}.{{0,200}}?{_FORBID}{_COLON})){_COLON}""",
    re.I,
)
_DECISIVE = re.compile(rf"[^\w*]*+{_DECISIVE_WORD.pattern}.*", re.I)
# How front matter in another language opens: TOML, JSON, or one that is named.
_OTHER_FENCE = re.compile(r"\s*(?:\+{3,}|;{3,}|\{|-{3,} ?(?:toml|json|ya?ml|js))", re.I)
_OTHER_KEY = re.compile(r"""\s*["']?([\w-]+)["']?\s*[:=]""")
_LABELS = ("note", "warning", "important", "caution", "tip", "todo")
_LOOSE_FENCE = re.compile(r"\s*(?:[-+—–]{2,}|\{|<!--)\s*")
_FIELD_LIKE = re.compile(r"""\s*(?:- |["']?[\w-]+["']?\s*[:=])""")
_NO_WIDTH = re.compile("[\u200b\u2060\ufeff]")
_ODD_SPACE = re.compile("[\u00a0\u202f\u3000]")
_LINES_SEARCHED = 100
_LINES_NEAR_THE_TOP = 15
_COLUMNS_SEARCHED = 500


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

    @property
    def is_empty(self) -> bool:
        return self.inline.strip("[]\"' ") in ("", "~", "null") and self.last_line == self.line


@dataclass(frozen=True)
class Document:
    fields: list[Field]
    body: str
    # The line of the closing `---`, or 0 without front matter.
    closing_line: int = 0

    def get(self, *keys: str) -> Field | None:
        return next((found for found in self.fields if found.key in keys), None)


def parse(text: str) -> Document:
    cleaned = list(map(str.rstrip, _ODD_SPACE.sub(" ", _NO_WIDTH.sub("", text)).split("\n")))
    start = _next_filled(cleaned, 0)
    if _FENCE.fullmatch(cleaned[start]):
        end = _closing_fence(cleaned, start)
        fields = split_fields([(at + 1, cleaned[at]) for at in range(start + 1, end)])
        if not _is_prose(fields, cleaned[start + 1 : end]):
            if not fields:
                _refuse_stray_keys(cleaned, end + 1)
            _refuse_second_header(cleaned, end + 1, fields)
            body = "".join(text.split("\n", end + 1)[end + 1 :])
            return Document(fields, trim_blank_lines(body), end + 1)
        _refuse_stray_keys(cleaned, end + 1)
    _refuse_stray_keys(cleaned, 0)
    _refuse_other_language(cleaned, start)
    return Document([], trim_blank_lines(text))


def split_fields(lines: list[tuple[int, str]]) -> list[Field]:
    """Group `key: value` lines with the deeper lines and list entries that follow each."""
    fields: list[Field] = []
    margin = next((indent_of(text) for _, text in lines if not is_filler(text)), 0)
    value = _Value()
    for number, text in lines:
        continues = indent_of(text) > margin or text.lstrip().startswith(("-", "]", "* "))
        found = None if continues else _KEY.fullmatch(text.strip())
        if found:
            fields.append(Field(plain_key(found[1]), found[2].strip(), number))
            value = _Value()
            value.add(found[2])
        elif fields and (continues or is_filler(text) or value.is_open()):
            fields[-1].nested.append((number, text))
            value.add(text)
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


@dataclass
class _Value:
    """Follows a value line by line, to tell whether the quote or list that it opens is closed."""

    opener: str = ""
    opened: int = 0
    closed: int = 0

    def add(self, text: str) -> None:
        self.opener = self.opener or text.lstrip()[:1]
        self.opened += text.count(self.opener) if self.opener else 0
        self.closed += text.count("]")

    def is_open(self) -> bool:
        if self.opener == "[":
            return self.opened > self.closed
        return self.opener in ("'", '"') and self.opened == 1


def _next_filled(lines: list[str], start: int) -> int:
    return next((at for at in range(start, len(lines)) if lines[at]), len(lines) - 1)


def _top(lines: list[str], start: int) -> list[str]:
    return [line[:_COLUMNS_SEARCHED] for line in lines[start : start + _LINES_SEARCHED]]


def _closing_fence(lines: list[str], start: int) -> int:
    size, margin = 0, indent_of(lines[start]) + 1
    for at in range(start + 1, len(lines)):
        is_fence = _FENCE.fullmatch(lines[at]) or lines[at].strip() == "..."
        if is_fence and indent_of(lines[at]) <= margin:
            return at
        size += len(lines[at]) + 1
        if size > MAX_CHARACTERS:
            cause = "the front matter is longer than 64 KiB, or never closed"
            raise Unreadable(start + 1, cause, "Shorten it, and end it with a line of `---`.")
    raise Unreadable(start + 1, "the front matter is never closed", "End it with a line of `---`.")


def _is_prose(fields: list[Field], lines: list[str]) -> bool:
    """Whether the `---` are Markdown's rules, with text between them that must be delivered."""
    # A key may be commented out, or have a stray colon in it.
    if any(_DECISIVE_WORD.search(line) for line in lines) or any(
        is_known(found.key) or re.match(r"[^\W\d]+:", found.inline) for found in fields
    ):
        return False
    if not fields:
        return not all(_has_known_key(line.lstrip("# ")) for line in lines if line)
    # Metadata has a key in lower case and a value of one word, as in `sidebar_position: 2`.
    written = (_KEY.fullmatch(line.strip()) for line in lines)
    return any(found and not re.fullmatch(r"[a-z][\w.-]*", found[1]) for found in written) or any(
        found.key in _LABELS or re.match(r"\w\S* ", found.inline) for found in fields
    )


def _has_known_key(line: str) -> bool:
    found = _OTHER_KEY.match(line)
    return found is not None and is_known(plain_key(found[1]))


def _refuse_other_language(lines: list[str], start: int) -> None:
    opening, *rest = _top(lines, start)
    if not _OTHER_FENCE.fullmatch(opening):
        return
    # A brace may open an example, and `+++` may be decoration.
    header = takewhile(lambda line: line != "}" and not _LOOSE_FENCE.fullmatch(line), rest)
    keys = [plain_key(found[1]) for line in header if (found := _OTHER_KEY.match(line))]
    if "title" in keys or (keys and opening.strip() != "{"):
        raise Unreadable(
            start + 1,
            f"front matter that opens with `{opening.strip()}` is not read",
            "Write its fields as `key: value` between two lines of `---`.",
        )


def _refuse_stray_keys(lines: list[str], start: int) -> None:
    """Front matter that we took for body text would leave an item unscoped, approved or lax."""
    top = _top(lines, start)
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


def _refuse_second_header(lines: list[str], start: int, fields: list[Field]) -> None:
    """More fields and another fence, straight after the front matter, may hold what it lacks."""
    keys = {found.key for found in fields if not found.is_empty}
    if start >= len(lines) or ("status" in keys and not keys.isdisjoint(PATH_KEYS)):
        return  # nothing can be hidden, so this is how a body gets to quote front matter
    start = _next_filled(lines, start)
    top = _top(lines, start)
    for at, line in enumerate(top):
        if line.strip() and not (_LOOSE_FENCE.fullmatch(line) or _FIELD_LIKE.match(line)):
            break
        found = _DECISIVE.fullmatch(line)
        if found and keys.isdisjoint(_keys_for(found[1].lower())) and _leads_to_fence(top[at:]):
            raise _stray(start + at, line)
    if _LOOSE_FENCE.fullmatch(top[0]) and top[0].strip()[0] not in "{<":
        block = list(takewhile(_belongs_in_header, top[1:]))
        is_closed = _LOOSE_FENCE.fullmatch("".join(top[1 + len(block) :][:1]))
        if is_closed and any(map(_has_known_key, block)):
            cause = "it has a second block of front matter"
            raise Unreadable(start + 1, cause, "Move its fields into the first.")


def _keys_for(word: str) -> tuple[str, ...]:
    """The keys that say what a decisive word does."""
    if word.startswith("forbid"):
        return ("constraints",)
    return (word,) if word in ("status", "enforcement", "constraints") else PATH_KEYS


def _belongs_in_header(line: str) -> bool:
    is_part = is_filler(line) or indent_of(line) or line == "]" or _FIELD_LIKE.match(line)
    return bool(is_part) and not _LOOSE_FENCE.fullmatch(line)


def _leads_to_fence(lines: list[str]) -> bool:
    after_fields = next((line for line in lines if not _FIELD_LIKE.match(line)), "")
    return _LOOSE_FENCE.fullmatch(after_fields) is not None


def _stray(position: int, line: str) -> Unreadable:
    return Unreadable(
        position + 1,
        f"`{line.strip()[:40]}` looks like front matter, but is not at the top of the file",
        "Start the file with all its fields between two lines of `---`.",
    )
