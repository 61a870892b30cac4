"""How closely each event looks for changed files."""

from __future__ import annotations

from pathrule_hooks.clients.event import PROMPT, SESSION_START, Event
from pathrule_hooks.index.glance import BINDING, EVERYTHING, FOR_A_PROMPT, Glance
from pathrule_hooks.knowledge.kinds import HOME
from pathrule_hooks.knowledge.sources.homes import workspace_home
from pathrule_hooks.knowledge.workspace import keeper_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.index.reader import Index
    from pathrule_hooks.index.scan import Scan
    from pathrule_hooks.selection.model import AgentIR, Task

_REACH = {SESSION_START: EVERYTHING, PROMPT: FOR_A_PROMPT}


def glance_for(event: Event, root: str) -> Glance:
    return Glance(root, workspace_home, _REACH.get(event.name, BINDING))


def is_outdated(scan: Scan, index: Index, task: Task, selection: AgentIR) -> bool:
    """Whether a selection rests on a file that changed unseen. The scan then looks at them all."""
    if not (scan.is_partial and scan.root):
        return False
    sent = index.entries_by_key(part.key for part in selection.parts)
    numbers = {entry.id for entry in sent.values()}
    if scan.skips_rules:
        numbers |= index.rules_above(path.segments for path in task.focus)
    return index.has_changed(numbers, f"{keeper_of(scan.root)}/{HOME}/") and scan.look_closely()
