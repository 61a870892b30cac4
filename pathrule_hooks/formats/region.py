"""Our marked region in a file that belongs to a person. Their bytes are never touched."""

import re

from pathrule_hooks.errors import PathruleError

BEGIN = b"<!-- pathrule:begin -->"
END = b"<!-- pathrule:end -->"
OVERHEAD = len(BEGIN + END) + 4 * len(b"\r\n")


def with_text(path: str, data: bytes, text: str) -> bytes:
    if b"\0" in data:
        raise PathruleError(f"{path} is not UTF-8, so Codex cannot read it", "Save it as UTF-8.")
    span = _span(path, data)
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    ours = newline.join([BEGIN, *text.encode().split(b"\n"), END])
    if span:
        return data[: span[0]] + ours + data[span[1] :]
    return data + (newline if data else b"") + ours + newline


def without(path: str, data: bytes) -> bytes:
    span = _span(path, data)
    if span is None:
        return data
    before, after = data[: span[0]], re.sub(rb"\A\r?\n", b"", data[span[1] :])
    trimmed = re.sub(rb"\r?\n\Z", b"", before)
    # The line break before the region is ours, unless two of their lines would run together.
    return (before if after and not trimmed.endswith(b"\n") else trimmed) + after


def _span(path: str, data: bytes) -> tuple[int, int] | None:
    begins, ends = (
        [found.span() for found in re.finditer(rb"(?m)^" + re.escape(marker) + rb"(?=\r?$)", data)]
        for marker in (BEGIN, END)
    )
    if not begins and not ends:
        return None
    if len(begins) != 1 or len(ends) != 1 or ends[0] < begins[0]:
        raise PathruleError(
            f"{path} does not have exactly one {BEGIN.decode()} and then one {END.decode()}",
            "Repair the markers, or delete them with the text between.",
        )
    return begins[0][0], ends[0][1]
