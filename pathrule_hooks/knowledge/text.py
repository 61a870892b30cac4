"""Reading text as editors save it, and writing it back the same way."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pathrule_hooks.knowledge.problems import Unreadable

MAX_FILE_BYTES = 1024 * 1024
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_NEWLINE = re.compile(r"\r*+\n|\r")
# Tried only where a run of returns starts, or a long run would be read once for each.
_RETURNS_AND_FEED = re.compile(r"\r(?<!\r\r)\r*+\n")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]++(\S.*)")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})(.*)")
_SAVE_AS_UTF8 = "Save the file as UTF-8."


@dataclass(frozen=True)
class TextFile:
    """A file's text with plain newlines, and how the file spelled it."""

    text: str
    encoding: str = "utf-8"
    mark: bytes = b""
    newline: str = "\n"

    def encode(self, text: str) -> bytes:
        return self.mark + text.replace("\n", self.newline).encode(self.encoding)


def read_text(path: str | Path) -> TextFile:
    try:
        if Path(path).exists() and not Path(path).is_file():
            raise Unreadable(0, "it is not a regular file", "Replace it with one.")
        with open(path, "rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise Unreadable(0, f"it cannot be read ({error.strerror})") from None
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(0, "it is larger than 1 MiB", "Split it into several files.")
    return decode(data)


def decode(data: bytes) -> TextFile:
    mark, encoding = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", "utf-8"))
    data = data[len(mark) :]
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(line, f"it is not valid {encoding.upper()}", _SAVE_AS_UTF8) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Unreadable(line, "it holds NUL bytes, as UTF-16 without a BOM does", _SAVE_AS_UTF8)
    first = _NEWLINE.search(text)
    plain = plain_newlines(text.lstrip("\ufeff"))
    return TextFile(plain, encoding, mark, first.group() if first else "\n")


def plain_newlines(text: str) -> str:
    return _RETURNS_AND_FEED.sub("\n", text).replace("\r", "\n")


def outside_fences(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Each line that is no part of a Markdown code block, with its position."""
    fence = ""
    for position, line in enumerate(lines):
        found = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if not fence and found:
            fence = found[1]
        elif not fence:
            yield position, line
        elif found and found[1].startswith(fence) and not found[2].strip():
            fence = ""


def heading_of(line: str) -> tuple[int, str] | None:
    """The level and text of a Markdown heading."""
    found = _HEADING.match(line) if "#" in line else None
    if found is None:
        return None
    text = found[2].rstrip()
    bare = text.rstrip("#")
    return len(found[1]), bare.rstrip() if bare.endswith(" ") else text


def one_line(text: str) -> str:
    return " ".join(text.split())


def trim_blank_lines(text: str) -> str:
    """Drop blank lines at both ends, but keep the first line's indentation."""
    start = len(text) - len(text.lstrip())
    return text[text.rfind("\n", 0, start) + 1 :].rstrip()
