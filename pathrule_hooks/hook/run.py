"""What every step of a delivery is given."""

from pathrule_hooks.clients.event import EventName, HookSlot
from pathrule_hooks.hook.session import Session
from pathrule_hooks.index.cache import IndexCache
from pathrule_hooks.selection.model import Trigger

_TRIGGERS: dict[str, Trigger] = {
    EventName.SESSION_START: Trigger.SESSION_START,
    EventName.SUBAGENT_START: Trigger.CONTEXT_RESET,
    EventName.PROMPT: Trigger.PROMPT,
    EventName.AFTER_TOOL: Trigger.TOOL,
    EventName.AFTER_FAILED_TOOL: Trigger.TOOL,
    EventName.AFTER_TOOL_BATCH: Trigger.OVERFLOW,
}


class HookRun:
    """One hook's run for one event. `deadline` is the `time.monotonic()` for all its indexes."""

    def __init__(
        self, session: Session, slot: HookSlot, indexes: IndexCache, deadline: float, reminder: str
    ) -> None:
        self.session = session
        self.client = client = session.client
        self.event = event = session.event
        self.slot = slot
        self.indexes = indexes
        self.deadline = deadline
        # A section on what an edit has made due, which is printed after the selections.
        self.reminder = reminder
        self.trigger = _TRIGGERS[event.name]
        if self.trigger == Trigger.SESSION_START and event.source == "compact":
            self.trigger = Trigger.CONTEXT_RESET
        # The tool call that has just run, and the absolute paths that it touched.
        self.call = session.call if self.trigger == Trigger.TOOL else None
        self.touched = self.call.touched_paths if self.call else []
        self.opened, self.looks = self.call.opened_and_looked() if self.call else ([], [])
        # The text that the client shows the model for a command or skill in the prompt.
        is_prompt = self.trigger == Trigger.PROMPT
        self.expansion = client.expansion(event, session.start) if is_prompt else ""
