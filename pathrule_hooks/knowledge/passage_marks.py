"""The marks by which two passages are known to mean the same.

Words mean one thing under "Always" and another under "Ask first", and no list of such headings
covers every language. So a mark covers a passage's words and all that they stand under.
"""

import re
import textwrap
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from hashlib import blake2b
from itertools import takewhile

from pathrule_hooks.knowledge.front_matter.fields import indent_of
from pathrule_hooks.knowledge.passage import SECTION, Passage, Role
from pathrule_hooks.knowledge.text import one_line

MARKERS = re.compile(r"(?m)^[ \t]*(?:(?:#+|[*+-]|\d+[.)])[ \t]+|>[ \t]*)+")
STOP = r"""[.!?。！？]["'”’)*_`]{0,4}"""
_LAYOUT = re.compile(r"(?m)^[ \t]*(?:(?:[-*_=][ \t]*){3,}|(?:`{3,}|~{3,}).*)$")
_SENTENCE_BREAK = re.compile(rf"({STOP}) (?![a-z])")
# A line that people use as a heading: all in bold, or an opening tag.
_LABEL = re.compile(r"[> ]*(?:\*\*[^*]+\*\*|__[^_]+__|<\w[^<>]*>)[:：]?\s*")
# A line that may open what follows: it ends in a colon, or is short and neither a sentence nor a
# name from code, such as `snake_case`.
_OPENER = re.compile(r".*[:：][*_]*\s*|(?![^\W_]+_\w+$)[^.!?。！？]{1,30}")
# As in "2. Build", "## 2) Build" or "**Step 2:** Build".
_STEP = re.compile(r"[\s>#*_]*+(?:[^\W\d]++ ?)?(\d{1,9})(?:[.):：](?!\d)| [-–—] |[*_ ]*(?:\n|$))")
# Fewer words before a colon are a mere label, such as "Code style:".
_ANNOUNCING_WORDS = 3
_FILE_NAME = re.compile(r"[\w./-]+\.mdc?")
# In bytes. The sizes differ so that a ledger's marks show which way they were made.
_SIZE, _OLD_SIZE = 7, 6


@dataclass(frozen=True)
class Block:
    """A passage that has no marks yet. Its fields are as in `Passage`."""

    role: Role
    text: str
    parent: int
    # Whether it is in a list or a quotation.
    is_nested: bool = False

    @property
    def is_paragraph(self) -> bool:
        return self.role == Role.PROSE and not self.is_nested


def marked(blocks: list[Block], title: str) -> list[Passage]:
    """Return a text's passages with their marks. `title` counts as a heading above them all."""
    units = [_units(block.text, block.role) for block in blocks]
    words = [" ".join(each) for each in units]
    procedures = _procedures(blocks, words)
    parents = {block.parent for block in blocks}
    # By position, a fingerprint of a passage and all that it stands under.
    contexts = {-1: _under_heading("", title)}
    seen: Counter[str] = Counter()
    # `so_far` is the same for the sentences of a paragraph, up to the latest.
    passages, so_far = [], ""
    # Any earlier paragraph of a section may say how to read the rest, as "These are banned." does.
    said_before = ""
    for at, (block, above) in enumerate(zip(blocks, _introducers(blocks), strict=True)):
        said_before = "" if block.role == Role.HEADING else said_before
        context, marks = contexts[above] + procedures.get(at, "") + said_before, []
        # Paragraphs are split by how they are wrapped, so they are marked by sentence.
        for unit in units[at] if block.is_paragraph else [words[at]]:
            so_far = _mark(f"{so_far or context}\n{unit}")
            seen[so_far] += 1  # what one text says twice, it means twice
            marks.append(_mark(f"{seen[so_far]} {so_far}"))
        contexts[at] = so_far
        if block.role == Role.HEADING:
            contexts[at] = _under_heading(context, words[at])
            # A heading is content only if nothing stands under it.
            marks = [SECTION + _mark(words[at], _OLD_SIZE), *([] if at in parents else marks)]
        goes_on = block.is_paragraph and _is_paragraph(blocks, at + 1)
        if not goes_on or block.text.endswith("\n"):
            # A lone name says nothing of what follows it.
            if block.is_paragraph and not block.text.strip().isidentifier():
                said_before = so_far
            so_far = ""
        passages.append(Passage(block.role, block.text, tuple(marks), block.parent, above))
    return passages


def marked_pieces(pieces: Iterator[str], title: str) -> Iterator[Passage]:
    """Mark the pieces of an unparsed text. Each may stand under anything that comes before it."""
    mark = _under_heading("", title)
    for piece in pieces:
        mark = _mark(f"{mark}\n{piece.strip()}")
        yield Passage(Role.PROSE, piece, (mark,), -1, -1)


def wording(passage: Passage) -> str:
    """Return a passage's words without their layout, and without what they stand under.

    Reports count copies by this. It is too loose to decide what may be left out of a block.
    """
    return " ".join(MARKERS.sub("", passage.text).split())


def has_old_marks(marks: Collection[str]) -> bool:
    """Return whether a ledger has these marks from a version that marked words alone."""
    return 2 * _OLD_SIZE in map(len, marks)


def renewed_marks(passages: list[Passage], old: Collection[str]) -> list[str]:
    """Return the marks of the passages that an earlier version recorded as `old`.

    It marked each sentence with its count, and with "not" if it stood under a prohibition.
    """
    parents = {passage.parent for passage in passages}
    seen: Counter[str] = Counter()
    marks: list[str] = []
    for at, passage in enumerate(passages):
        if passage.role == Role.HEADING and at in parents:
            marks += [mark for mark in passage.marks if mark in old]
            continue
        found = []
        for unit in _units(passage.text, passage.role):
            seen[unit] += 1
            spellings = (f"{seen[unit]} {unit}", f"{seen[unit]} not {unit}")
            found.append(any(_mark(each, _OLD_SIZE) in old for each in spellings))
        if all(found) or _mark(passage.text.strip(), _OLD_SIZE) in old:
            marks += passage.marks
    return marks


def _under_heading(context: str, heading: str) -> str:
    """Return the context below a heading. One that is only a file's name adds nothing."""
    if not heading or _FILE_NAME.fullmatch(heading):
        return context
    return _mark(f"{context}\n{heading.strip('*_: ').casefold()}")


def _introducers(blocks: list[Block]) -> Iterator[int]:
    """Yield, for each block, the position of the nearest one that may say how to read it, or -1.

    Beyond Markdown's own nesting, that is a label up to the next one, an opener for the paragraphs
    after it, and any paragraph for the lists, tables and code after it.
    """
    heading = label = opener = lead_in = -1
    for at, block in enumerate(blocks):
        lines = _LAYOUT.sub("", block.text).strip("\n").split("\n")
        if block.role == Role.HEADING:
            yield block.parent
            heading = at
        elif block.is_paragraph:
            if _LABEL.fullmatch(lines[0]):
                yield heading
                label = at
            else:
                yield max(heading, label, opener)
                if _OPENER.fullmatch(lines[0]) and _is_paragraph(blocks, at + 1):
                    opener = at
            lead_in = at
        else:
            yield block.parent if _is_inside(blocks, block) else max(heading, lead_in)
            if block.role == Role.PROSE and (_ends_with_label(lines) or _is_label_item(blocks, at)):
                lead_in = at


def _is_paragraph(blocks: list[Block], at: int) -> bool:
    return at < len(blocks) and blocks[at].is_paragraph


def _is_inside(blocks: list[Block], block: Block) -> bool:
    """Return whether a block's parent is a list item or a table's head."""
    return block.role == Role.ROW or (block.parent >= 0 and blocks[block.parent].is_nested)


def _is_label_item(blocks: list[Block], at: int) -> bool:
    """Return whether a list item is a label, such as `- **Never:**`, for the items after it."""
    words = MARKERS.sub("", blocks[at].text).strip()
    has_children = at + 1 < len(blocks) and blocks[at + 1].parent == at
    is_label = bool(_LABEL.fullmatch(words)) or _ends_with_colon(words)
    return is_label and not has_children and not _is_inside(blocks, blocks[at])


def _ends_with_colon(text: str) -> bool:
    return text.rstrip("*_ \t\n").endswith((":", "："))


def _ends_with_label(lines: list[str]) -> bool:
    """Return whether a list item or a quotation has swallowed a label for what follows it."""
    last = lines[-1].lstrip("> ") if lines[-1].startswith(">") else lines[-1]
    is_own_line = not (last.startswith((" ", "\t")) or MARKERS.match(last))
    return is_own_line and bool(_LABEL.fullmatch(last) or _OPENER.fullmatch(last))


def _procedures(blocks: list[Block], words: list[str]) -> dict[int, str]:
    """Return, by position, a fingerprint of the steps or the announced list that a block is in.

    So such a list is held back whole or not at all. Of numbered headings only the headings
    count, or one changed line would bring a whole document again.
    """
    fingerprints: dict[int, str] = {}
    for steps in (*_numbered_runs(blocks), *_announced_lists(blocks)):
        first, end = min(steps), max(steps) + 1
        members = list(steps)
        if blocks[first].role != Role.HEADING:
            while end < len(blocks) and (
                blocks[end].parent >= first or blocks[end].role == Role.CODE
            ):
                end += 1
            members = list(range(first, end))
        mark = _mark("\n".join([str(steps[first]), *(words[at] for at in members)]))
        for at in members:
            fingerprints.setdefault(at, mark)
    return fingerprints


def _announced_lists(blocks: list[Block]) -> Iterator[dict[int, int]]:
    """Yield each list that follows a sentence with a colon, as a run of steps with no numbers.

    After "Only these may be imported:" or "Do these in order:", each item depends on the others.
    """
    for at, block in enumerate(blocks):
        is_sentence = len(block.text.split()) >= _ANNOUNCING_WORDS
        if block.is_paragraph and is_sentence and _ends_with_colon(block.text):
            items = takewhile(lambda later: blocks[later].is_nested, range(at + 1, len(blocks)))
            if run := dict.fromkeys(items, 0):
                yield run


def _numbered_runs(blocks: list[Block]) -> list[dict[int, int]]:
    """Return each run of steps, as their numbers by position. Other text may lie between two."""
    runs: list[dict[int, int]] = []
    open_runs: dict[tuple[int, bool], dict[int, int]] = {}
    heading = -1
    for at, block in enumerate(blocks):
        is_heading = block.role == Role.HEADING
        heading = at if is_heading else heading
        if step := _STEP.match(block.text):
            owner = block.parent if is_heading or _is_inside(blocks, block) else heading
            run, number = open_runs.get((owner, is_heading)), int(step[1])
            if run is None or number < next(reversed(run.values())):
                run = open_runs[owner, is_heading] = {}
                runs.append(run)
            run[at] = number
    return runs


def _units(text: str, role: Role) -> list[str]:
    """Return a passage without its layout: prose as sentences, and anything else as one text."""
    plain = _LAYOUT.sub("", text)
    if role in (Role.TABLE_HEAD, Role.ROW):
        plain = re.sub(r"-{2,}", "-", plain.replace("|", " | "))
    if role == Role.CODE:
        # Indentation can be all that an example is about.
        lines = textwrap.dedent(re.sub(r"(?m)^(?: ?>)+", "", plain)).split("\n")
        return ["\n".join(" " * indent_of(line) + one_line(line) for line in lines if line.strip())]
    words = one_line(MARKERS.sub("", plain))
    return _SENTENCE_BREAK.sub("\\1\n", words).split("\n") if role == Role.PROSE else [words]


def _mark(text: str, size: int = _SIZE) -> str:
    return blake2b(text.encode("utf-8", "replace"), digest_size=size).hexdigest()
