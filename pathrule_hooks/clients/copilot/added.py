"""`--add-dir` and `/add-dir`. The system prompt in the transcript lists their folders."""

from __future__ import annotations

from pathrule_hooks.clients.added import added_in
from pathrule_hooks.clients.event import text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathrule_hooks.fast.json import Json

_HEADING = "* Additional directories available for file access:"
_ITEM = "  - `"


def added_folders(transcript: str, *, is_recent: bool) -> dict[str, str]:
    return added_in(transcript, [_HEADING.encode()], _folders_in, is_recent=is_recent)


def _folders_in(record: Json) -> list[str]:
    if record.get("type") != "system.message" or record.get("agentId"):
        return []
    # The same text holds instruction files, which an agent can write. They must not pass for this.
    _, *sections = text_at(record.get("data"), "content").split("<environment_context>")
    own = sections[0].partition("</environment_context>")[0] if len(sections) == 1 else ""
    lines = own.partition(_HEADING)[2].partition("\n*")[0].split("\n")
    return [line.removeprefix(_ITEM).removesuffix("`") for line in lines if line.startswith(_ITEM)]
