"""Transcripts in the shapes that the real clients write."""

import json
import uuid


def _append(path, record):
    with path.open("a", encoding="utf-8") as stream:
        stream.write(json.dumps(record, separators=(",", ":"), ensure_ascii=False) + "\n")


class ClaudeCodeTranscript:
    """A chain of records. Setting `tip` to an earlier one is a rewind."""

    def __init__(self, path):
        self.path = path
        self.tip = None
        self.turn = ""

    def context(self, block, call="hook"):
        if block:
            attachment = {"type": "hook_additional_context", "content": [block], "toolUseID": call}
            self._add(attachment=attachment, type="attachment")

    def prompt(self, turn, block):
        self.turn = turn
        self._add(promptId=turn, type="user", message={"role": "user", "content": "a prompt"})
        if block:
            self._add(attachment={"type": "hook_success", "content": block}, type="attachment")

    def answer(self, content=()):
        self._add(message={"role": "assistant", "content": list(content)}, type="assistant")

    def tool_round(self, block, output=""):
        call = f"toolu_{uuid.uuid4().hex}"
        self.answer([{"type": "tool_use", "id": call}])
        result = {"role": "user", "content": [{"type": "tool_result", "content": output}]}
        self._add(promptId=self.turn, type="user", message=result)
        self.context(block, call)

    def parallel_round(self, block):
        """Two calls of one message. The second ends first, so the chain goes on from the first."""
        for call in ("first", "second"):
            parent = self.tip
            message = {
                "id": "both",
                "role": "assistant",
                "content": [{"type": "tool_use", "id": call}],
            }
            self._add(message=message, type="assistant")
        self.context(block, "second")
        self.tip = parent

    def compact(self):
        self.tip = None
        self._add(type="system", subtype="compact_boundary")

    def branch(self, path):
        """A fork's file holds a copy of the chain up to the tip."""
        lines = self.path.read_text().splitlines() if self.path.exists() else []
        records = {record["uuid"]: record for record in map(json.loads, lines)}
        chain, wanted = [], self.tip
        while wanted:
            chain.append(records[wanted])
            wanted = chain[-1]["parentUuid"]
        for record in reversed(chain):
            _append(path, record)
        fork = ClaudeCodeTranscript(path)
        fork.tip, fork.turn = self.tip, self.turn
        return fork

    def _add(self, **fields):
        own = str(uuid.uuid4())
        _append(self.path, {"parentUuid": self.tip, "isSidechain": False, **fields, "uuid": own})
        self.tip = own


class CodexTranscript:
    """One rollout file. `branch` starts another that points into this one."""

    def __init__(self, folder, base=None, ordinal=0):
        self.thread = str(uuid.uuid4())
        self.path = folder / f"rollout-2026-01-01T00-00-00-{self.thread}.jsonl"
        self.ordinal = ordinal
        self._add("session_meta", {"history_base": base})

    def context(self, block):
        if block:
            content = [{"type": "input_text", "text": block}]
            self._add("response_item", {"type": "message", "role": "developer", "content": content})

    def end_turn(self, turn):
        self._add("event_msg", {"type": "task_complete", "turn_id": turn})

    def compact(self):
        self._add("compacted", {"replacement_history": []})

    def branch(self, ordinal):
        base = {"thread_id": self.thread, "end_ordinal_exclusive": ordinal}
        return CodexTranscript(self.path.parent, base, ordinal)

    def _add(self, kind, payload):
        _append(self.path, {"ordinal": self.ordinal, "type": kind, "payload": payload})
        self.ordinal += 1
