"""Transcripts and auto memory in the clients' own forms, for what needs no real client."""

import json
import re
import uuid
from datetime import datetime, timedelta
from itertools import count

_seconds = count()


def _now():
    return f"{(datetime(2026, 3, 14) + timedelta(seconds=next(_seconds))).isoformat()}Z"


def project_folder(home, cwd):
    return home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(cwd))


def remember(home, cwd, name, text):
    file = project_folder(home, cwd) / "memory" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return file


class _Transcript:
    def __init__(self, file, cwd):
        self.file, self.cwd = file, str(cwd)
        file.parent.mkdir(parents=True, exist_ok=True)

    def append(self, record):
        with self.file.open("a") as stream:
            print(json.dumps({"timestamp": _now(), **record}, separators=(",", ":")), file=stream)
        return self


class ClaudeCodeTranscript(_Transcript):
    def __init__(self, home, cwd):
        super().__init__(project_folder(home, cwd) / f"{uuid.uuid4()}.jsonl", cwd)

    def message(self, role, content, **fields):
        message = {"role": role, "content": content}
        return self.append({"type": role, "message": message, "cwd": self.cwd, **fields})

    def user(self, text, **fields):
        return self.message("user", text, **fields)

    def agent(self, text):
        return self.message("assistant", [{"type": "text", "text": text}])

    def tool(self, text):
        return self.message("user", [{"type": "tool_result", "content": text}])

    def injected(self, text):
        return self.user(text, isMeta=True)


class CodexTranscript(_Transcript):
    def __init__(self, home, cwd, source="cli"):
        super().__init__(home / f".codex/sessions/2026/03/14/rollout-{uuid.uuid4()}.jsonl", cwd)
        self.append({"type": "session_meta", "payload": {"cwd": self.cwd, "source": source}})

    def message(self, role, text, label):
        payload = {"type": "message", "role": role, "content": [{"text": text}]}
        payload["internal_chat_message_metadata_passthrough"] = {"content_item_kinds": [label]}
        return self.append({"type": "response_item", "payload": payload})

    def user(self, text):
        return self.message("user", text, "user.text")

    def agent(self, text):
        return self.message("assistant", text, "unknown")

    def tool(self, text):
        payload = {"type": "function_call_output", "output": text}
        return self.append({"type": "response_item", "payload": payload})

    def injected(self, text):
        return self.message("user", text, "agents_md.instructions")


TRANSCRIPTS = {"claude-code": ClaudeCodeTranscript, "codex": CodexTranscript}
