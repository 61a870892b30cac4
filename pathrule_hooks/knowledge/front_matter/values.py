"""Reading one front matter field as text, a list or a list of records."""

import re
import sys
import textwrap
from typing import Any

from pathrule_hooks.errors import PathruleError
from pathrule_hooks.knowledge.braces import BraceAllowance
from pathrule_hooks.knowledge.front_matter.syntax import (
    Field,
    indent_of,
    is_filler,
    plain_key,
    split_fields,
)
from pathrule_hooks.knowledge.problems import Unreadable
from pathrule_hooks.knowledge.scope import expand_braces, split_outside_braces

_BLOCK = re.compile(r"[|>][+\-\d]{0,2}\s*(?:#.*)?")
# A curly quote never spans another like it, or a run of them would be read once for each.
_QUOTED = re.compile(
    r""""(?:[^"\\]++|\\.)*"|"[^"]*+"|'(?:[^']++|'')*'|[“„][^“”„]*+[”“]|‘[^‘’]*+’|`[^`]*+`"""
)
_QUOTED_OR_COMMENT = re.compile(rf"(?:^|(?<=[\s\[,]))(?:{_QUOTED.pattern})|(?P<at>(?:^|\s)#)")
_ESCAPE = re.compile(r"\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|.?)", re.DOTALL)
_ENTRY_START = re.compile(r"[^ \t,]")
_BRACE_OR_COMMA = re.compile(r"[{},]")
_BULLET = re.compile(r"\s*(?:-\s*|\* +)")
_ANCHOR = re.compile(r"&[\w-]+(?:\s|$)")
_NOTHING = ("", "~", "null", "none")
# PyYAML reads `{key: value}` for us, and is slow.
_MAX_FLOW_CHARACTERS = 16 * 1024
_MAX_FLOW_MARKS = 3000
_MAX_FLOW_DEPTH = 8


def as_text(field: Field) -> str:
    """Prose. A `#` in it is part of it, as in `Fix bug #12`."""
    if _BLOCK.fullmatch(field.inline):
        block = textwrap.dedent("\n".join(text for _, text in field.nested)).strip()
        return block if field.inline[0] == "|" else " ".join(block.split())
    below = [text.strip() for _, text in field.nested if not is_filler(text)]
    return unquote(" ".join([field.inline, *below]).strip(), prose=True, line=field.line)


def as_word(field: Field) -> str:
    return unquote(_without_comment(as_text(field))).strip().lower()


def as_pattern(field: Field) -> str:
    """A regular expression, whose backslashes mean what they say."""
    if field.nested and not all(is_filler(text) for _, text in field.nested):
        return as_text(field)
    return unquote(_without_comment(field.inline), line=field.line)


def as_list(field: Field, *, prose: bool = False) -> list[str]:
    """The entries of `[a, b]`, of `- a` lines or of `a, b`. Prose keeps its commas in `- a`."""
    if _ANCHOR.match(field.inline):
        raise Unreadable(
            field.line, "YAML anchors and aliases are not read", "Write the value out."
        )
    inline = "" if _BLOCK.fullmatch(field.inline) else field.inline
    lines = [text for text in (inline, *(text for _, text in field.nested)) if not is_filler(text)]
    joined = " ".join(_without_comment(text.strip()) for text in lines)
    if joined.startswith("[") and not re.match(r"""\[[^\]"',]*\](?:/|\.\w)""", joined):
        if not joined.endswith("]"):
            raise Unreadable(field.line, f"the list in `{field.key}` is not closed", "Add `]`.")
        return _split_entries(joined[1:-1], field.line)
    entries: list[str] = []
    for text in lines:
        bullet = _BULLET.match(text)
        entry = text[bullet.end() :] if bullet else text.strip()
        if prose and bullet:
            entries.append(unquote(entry, prose=True, line=field.line))
        else:
            entries += _split_entries(_without_comment(entry), field.line)
    return [entry for entry in entries if entry]


def as_paths(field: Field, allowance: BraceAllowance | None = None) -> tuple[str, ...]:
    entries = as_list(field)
    if len(entries) == 1 and entries[0].lower() in _NOTHING:
        return ()
    try:
        return clean_paths(entries, allowance)
    except PathruleError as error:
        raise Unreadable(field.line, str(error)) from None


def clean_paths(entries: list[str], allowance: BraceAllowance | None = None) -> tuple[str, ...]:
    """Patterns as people type them, each in the one spelling that is matched and shown."""
    parts = (part.strip() for entry in entries for part in split_outside_braces(entry, ",;"))
    distinct = dict.fromkeys(filter(None, parts))
    (allowance or BraceAllowance()).spend(distinct)
    return tuple(dict.fromkeys(map(_clean_path, distinct)))


def as_records(field: Field) -> list[list[Field]]:
    """A list whose entries have keys of their own."""
    if _without_comment(field.inline):
        written = "\n".join([field.inline, *(text for _, text in field.nested)])
        _refuse_long_flow([written], field.line)
        return [record for record in _flow_records(written, field.line) if record]
    entries: list[list[tuple[int, str]]] = []
    filled = [(number, text) for number, text in field.nested if not is_filler(text)]
    for number, text in filled:
        if text.lstrip().startswith("-") and indent_of(text) <= indent_of(filled[0][1]):
            entries.append([(number, text.replace("-", " ", 1))])
        elif entries:
            entries[-1].append((number, text))
        else:
            entries.append([(number, text)])
    texts = ["\n".join(text for _, text in lines).strip() for lines in entries]
    _refuse_long_flow([text for text in texts if text.startswith("{")], field.line)
    records: list[list[Field]] = []
    for lines, written in zip(entries, texts, strict=True):
        is_flow = written.startswith("{")
        records += _flow_records(written, lines[0][0]) if is_flow else [split_fields(lines)]
    return [record for record in records if record]


def unquote(text: str, *, prose: bool = False, line: int = 0) -> str:
    quoted = _QUOTED.match(text)
    if quoted is None or _without_comment(text[quoted.end() :]) or (prose and text[0] == "`"):
        return text
    inside = quoted.group()[1:-1]
    if text[0] == "'":
        return inside.replace("''", "'")
    if text[0] != '"' or "\\" not in inside:
        return inside
    try:
        decoded = _ESCAPE.sub(lambda found: _unescaped(found[1], line), inside)
        decoded = decoded.encode("utf-16", "surrogatepass").decode("utf-16")
    except (KeyError, UnicodeError):
        return inside
    # In "api\billing" and "\bfloat" the writer meant a backslash, not a control character.
    visible = re.sub(r"[\n\t]", "", decoded) if prose else decoded
    return decoded if visible.isprintable() else inside


def _unescaped(escape: str, line: int) -> str:
    if len(escape) < 2:
        from yaml.scanner import Scanner

        return str(Scanner.ESCAPE_REPLACEMENTS[escape])
    if int(escape[1:], 16) > sys.maxunicode:
        raise Unreadable(line, f"`\\{escape}` is no character", "Put the value in single quotes.")
    return chr(int(escape[1:], 16))


def _without_comment(text: str) -> str:
    for found in _QUOTED_OR_COMMENT.finditer(text) if "#" in text else ():
        if found["at"] is not None:
            return text[: found.start()].strip()
    return text.strip()


def _split_entries(text: str, line: int) -> list[str]:
    entries, end = [], 0
    while start := _ENTRY_START.search(text, end):
        quoted = _QUOTED.match(text, start.start())
        end = quoted.end() if quoted else _next_comma(text, start.start())
        entries.append(unquote(text[start.start() : end].strip(), line=line))
    return entries


def _next_comma(text: str, start: int) -> int:
    """The first that is outside braces, or the text's end."""
    depth = 0
    for found in _BRACE_OR_COMMA.finditer(text, start):
        if found[0] == "," and not depth:
            return found.start()
        depth = max(depth + (found[0] == "{") - (found[0] == "}"), 0)
    return len(text)


def _clean_path(written: str) -> str:
    sign = "!" if written.startswith("!") else ""
    path = written.removeprefix("!").strip()
    if re.search(r"\\[\])]", path):
        path = re.sub(r"(?<!\\)\\++(?=[\[\]()])", "", path)  # escapes, not Windows separators
    path = re.sub(r"[\\/]+", "/", path)
    if re.match(r"~/|[A-Za-z]:/", path) or any(
        ".." in choice.split("/") for choice in expand_braces(path)
    ):
        raise PathruleError(
            f"the path `{written}` is outside the workspace", "Write it from the workspace's root."
        )
    if re.search(r"""^["'“‘]|["”]|: |[\0-\x1f]""", path) or path.count("{") != path.count("}"):
        raise PathruleError(f"`{written}` is not a path", "Check its quotes and braces.")
    bare = "/".join(part for part in path.split("/") if part not in ("", "."))
    # `/*.sql` is the root's own files, and `*.sql` is at any depth.
    anchored = path.startswith(("/", "./")) and "/" not in bare and re.search(r"[*?]", bare)
    return sign + ("/" + bare if anchored or not bare else bare)


def _refuse_long_flow(texts: list[str], line: int) -> None:
    marks = sum(text.count(mark) for text in texts for mark in "{[,:")
    if marks > _MAX_FLOW_MARKS or sum(map(len, texts)) > _MAX_FLOW_CHARACTERS:
        cause = "this list is too long to be written with braces"
        raise Unreadable(line, cause, "Put each `key: value` on its own line.")


def _flow_records(written: str, line: int) -> list[list[Field]]:
    import yaml

    opening = (yaml.FlowSequenceStartToken, yaml.FlowMappingStartToken)
    closing = (yaml.FlowSequenceEndToken, yaml.FlowMappingEndToken)
    try:
        depth = 0
        for token in yaml.scan(written, yaml.BaseLoader):
            if isinstance(token, yaml.AliasToken):
                raise Unreadable(line, "YAML aliases are not read", "Write the value out.")
            depth += isinstance(token, opening) - isinstance(token, closing)
            if depth > _MAX_FLOW_DEPTH:
                raise RecursionError
        node: Any = yaml.compose(written, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        node = None
    entries = node.value if isinstance(node, yaml.SequenceNode) else [node]
    if not all(isinstance(entry, yaml.MappingNode) for entry in entries):
        raise Unreadable(line, "this list cannot be read", "Put each `key: value` on its own line.")
    return [
        [
            Field(
                plain_key(str(key.value)),
                written[value.start_mark.index : value.end_mark.index],
                line + key.start_mark.line,
            )
            for key, value in entry.value
        ]
        for entry in entries
    ]
