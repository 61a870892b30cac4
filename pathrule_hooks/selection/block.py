"""The Agent IR as text: sections in order of authority, each stating its own."""

import re

from pathrule_hooks.kinds import FOLDERS, KIND, KINDS, RULE, SKILL
from pathrule_hooks.selection.model import AgentIR, Form, Lesson, Part

# The section that lists items by title.
INDEX = "index"
_ALSO_APPLY = "These also apply. Read one with pathrule_read_memory or `pathrule read NAME`."
_SECTIONS = (*KINDS[: KINDS.index(SKILL)], INDEX, *KINDS[KINDS.index(SKILL) :])
# The line that opens each section, in the order of a block.
AUTHORITY = {name: KIND[name].authority if name in KIND else _ALSO_APPLY for name in _SECTIONS}
NAMED_RULES = "named rules"
PHRASES = AUTHORITY | {
    NAMED_RULES: "Still binding, but not shown. Read one with pathrule_read_memory when it matters:"
}
UPDATED = " (updated)"
CAPTURE = {
    Lesson.STATED: """<pathrule-capture>
This prompt may correct you, or state a decision or habit. Do the work first.
Then, if it will hold beyond this task, save it in the user's own words with pathrule_write \
(kind "correction", "rule", "memory" or "preference").
</pathrule-capture>""",
    Lesson.MENDED: """<pathrule-capture>
This command failed before, and has now passed with another flag, variable or folder. Finish the \
work first.
Then, if others would hit the same failure, save the fix with pathrule_write (kind "memory"), and \
put the error's key words in `when.error`. No secrets.
</pathrule-capture>""",
}
EXTRACT, EXTRACT_UPDATED = " (extract)", " (extract, updated)"
EXTRACT_REPLACED = "What you had of this before has changed. Where this differs, it holds."
EXTRACT_GONE = "A section that you had of this has changed or gone. Do not rely on it."
SEARCH = "To search them, call pathrule_get_context"
CONTINUES = "[The rest is in another block.]"
_OUR_TAG = re.compile(r"<(?=[ \t\n/]*pathrule-)", re.IGNORECASE | re.ASCII)


def render(selection: AgentIR, phrases: dict[str, str] = PHRASES) -> str:
    sections = [_section(selection, section, phrases) for section in AUTHORITY]
    if selection.lesson:
        sections.append(CAPTURE[selection.lesson])
    return "\n".join(filter(None, sections))


def _section(selection: AgentIR, section: str, phrases: dict[str, str]) -> str:
    """Return one section of a selection's block, or "" if it has nothing for that section."""
    parts = [part for part in selection.parts if part.section == section]
    titles = _texts(parts, Form.TITLE)
    if section == RULE and titles:
        titles.insert(0, phrases[NAMED_RULES])
    if section == RULE and selection.more_rules:
        titles.append(more_rules(selection.more_rules))
    if section == INDEX and selection.more_titles:
        if not parts:
            return f"<pathrule-index>\n{more_titles(selection.more_titles)}\n</pathrule-index>"
        titles.append(more_titles(selection.more_titles))
    lists = (_texts(parts, Form.POINTER, Form.RECALL), titles, _texts(parts, Form.WITHDRAWN))
    paragraphs = _texts(parts, Form.WHOLE, Form.PARTIAL) + ["\n".join(x) for x in lists if x]
    return wrap(section, "\n\n".join(paragraphs), phrases) if paragraphs else ""


def _texts(parts: list[Part], *forms: Form) -> list[str]:
    return [part.text for part in parts if part.form in forms]


def wrap(section: str, content: str, phrases: dict[str, str] = PHRASES) -> str:
    """Return content inside a section's tags, under the line that states its authority."""
    tag = f"pathrule-{FOLDERS.get(section, section)}"
    return f"<{tag}>\n{phrases[section]}\n\n{content}\n</{tag}>"


def escape(text: str) -> str:
    """Return users' text in a form that cannot open or close a section."""
    return _OUR_TAG.sub("&lt;", text)


def marked_updated(text: str) -> str:
    title_line, newline, body = text.partition("\n")
    return title_line + UPDATED + newline + body


def rest_of(key: str) -> str:
    return f"[The rest binds too. It comes later, or read {escape(key)} now.]"


def extract_of(key: str) -> str:
    return f"[For all of it, read {escape(key)}.]"


def too_long(key: str) -> str:
    return f"[A passage too long to show stands here. Read {escape(key)} for it.]"


def same_as(key: str, others: list[str]) -> str:
    names = " and ".join(other.partition("/")[2] for other in others[:2])
    return escape(f"{key.partition('/')[2]} repeats points of {names}. They bind in both places.")


def recall_line(title: str) -> str:
    return f"You have this from earlier, and it applies to this call: {title}"


def fitting_skill(name: str) -> str:
    return f"- {escape(name)}: this skill of yours fits the prompt. Load it as you usually would."


def withdrawn_line(title: str) -> str:
    return f"No longer applies: {title}"


def more_rules(count: int) -> str:
    return f"{count} more rules also bind here: call pathrule_get_context with your paths."


def more_titles(count: int) -> str:
    return f"Team memories not listed: {count}. {SEARCH}."
