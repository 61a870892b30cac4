"""A session's history in words, for `pathrule session` and the report alike."""

from typing import NamedTuple

from pathrule_hooks.clients.event import EventName
from pathrule_hooks.reports.history import HELD_BACK, LOADED, Event, Use
from pathrule_hooks.selection.model import Form


class Moment(NamedTuple):
    heading: str
    # Short enough to stand under a chart's column.
    label: str


_START = Moment("At the start", "Start")
_AFTER_TOOL = Moment("After a tool call", "Tool call")
_MOMENTS: dict[str, Moment] = {
    EventName.SESSION_START: _START,
    EventName.SUBAGENT_START: _START,
    EventName.PROMPT: Moment("With a prompt", "Prompt"),
    EventName.BEFORE_TOOL: Moment("Before a tool call", "Tool call"),
    EventName.BEFORE_COMPACT: Moment("At a compaction", "Compaction"),
    EventName.STOP: Moment("At the end of a turn", "Turn's end"),
}
_FORMS: dict[str, str] = {
    Form.WHOLE: "added in full",
    Form.PARTIAL: "added in part",
    Form.TITLE: "added the title",
    Form.POINTER: "said it applies",
    Form.RECALL: "recalled",
    Form.WITHDRAWN: "said it is gone",
    LOADED: "client loaded",
    HELD_BACK: "already there",
}
_LOSSES = {
    "forgotten": "the conversation was compacted or cleared",
    "rewound": "the conversation was rewound",
    "dropped": "the turn ended before the model saw it",
}


def moment_of(event: Event) -> Moment:
    return _MOMENTS.get(event.name, _AFTER_TOOL)


def use_in_words(use: Use) -> str:
    return "loaded again" if use.repeated else _FORMS.get(use.form, use.form)


def loss_in_words(event: Event) -> str:
    """Return why the model lost earlier text at this event, or "" if it lost none."""
    return _LOSSES.get(event.loss, event.loss)
