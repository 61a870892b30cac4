"""The unit in which texts are compared, so that none is sent twice."""

from __future__ import annotations

from pathrule_hooks.fast.frozen import Frozen

HEADING, PROSE, CODE, TABLE_HEAD, ROW = range(5)
# A heading's mark starts with this. It says where a passage stands, and is not itself content.
SECTION = "#"


class Passage(Frozen):
    role: int
    # As written, with the blank lines that follow it.
    text: str
    # A fingerprint for each sentence, whatever its wrapping and markers.
    marks: tuple[str, ...]
    # The position of the heading, list item, lead-in or table head that it stands under, or -1.
    parent: int
    tokens: int = 0
