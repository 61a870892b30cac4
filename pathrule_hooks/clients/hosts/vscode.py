"""VS Code's agent, which takes Claude Code's answers except with a prompt."""

from __future__ import annotations

from pathrule_hooks.clients import event as events
from pathrule_hooks.clients.event import Event, common_event, text_at
from pathrule_hooks.clients.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.fast.json import Json


class VsCode(Host):
    name = "vscode"
    title = "VS Code"
    served = (
        *(events.SESSION_START, events.SUBAGENT_START),
        *(events.BEFORE_TOOL, events.AFTER_TOOL, events.BEFORE_COMPACT),
    )

    def read_event(self, payload: Json) -> Event:
        event = common_event(payload)
        return event.replace(
            name=text_at(payload, "hookEventName") or event.name,
            session=text_at(payload, "sessionId") or event.session,
        )


HOST = VsCode()
