"""A scripted mock of the Chat Completions API, and running a client against it.

A client is only started where loopback is the sole network interface. `tests/run --clients`
arranges that.
"""

from __future__ import annotations

import contextlib
import json
import os
import signal
import socket
import subprocess
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Reply:
    """One model response. A high `tokens` (reported usage) triggers auto-compaction."""

    text: str = ""
    calls: Sequence[Json] = ()
    tokens: int = 10


#: Replies in order, or a function of the request body (subagents interleave requests).
Script = Iterable[Reply] | Callable[[Json], Reply]


def say(text: str, tokens: int = 10) -> Reply:
    """The model answers with text, which ends the turn."""
    return Reply(text, tokens=tokens)


def call(name: str, arguments: Json, tokens: int = 10) -> Reply:
    """The model calls a tool."""
    function = {"name": name, "arguments": json.dumps(arguments)}
    return Reply(calls=[{"type": "function", "function": function}], tokens=tokens)


def shell(command: str, tokens: int = 10, **arguments: Any) -> Reply:
    """The model runs a shell command."""
    return call("bash", {"command": command, "description": "Run it", **arguments}, tokens)


def together(*replies: Reply) -> Reply:
    """Several tool calls in one response."""
    return Reply(calls=[item for reply in replies for item in reply.calls])


def texts(request: Json, role: str | None = None) -> list[str]:
    """The text parts of a request's messages, in order. Tool results have role "tool"."""
    found: list[str] = []
    for message in request["messages"]:
        if role in (None, message["role"]):
            content = message.get("content") or []
            parts = [{"text": content}] if isinstance(content, str) else content
            found += [part["text"] for part in parts if "text" in part]
    return found


def is_compaction(request: Json) -> bool:
    """Whether this is the client's own request for a summary of the conversation."""
    if any("detailed summary" in text for text in texts(request, "user")[-1:]):  # Copilot CLI's
        return True
    return not request.get("tools") and "summar" in "".join(texts(request, "system"))[:200]


def in_order(replies: Iterable[Reply]) -> Callable[[Json], Reply]:
    """Play `replies`, then say "done". Summaries and tool-less side requests use none."""
    pending = iter(replies)

    def script(request: Json) -> Reply:
        if is_compaction(request):
            return say("Mock summary.")
        return next(pending, say("done")) if request.get("tools") else say("ok")

    return script


def _stream(reply: Reply, model: str) -> bytes:
    delta: Json = {"role": "assistant", "content": reply.text}
    if reply.calls:
        delta["tool_calls"] = [
            {"index": index, "id": f"call_{uuid.uuid4().hex[:12]}", **item}
            for index, item in enumerate(reply.calls)
        ]
    finish = "tool_calls" if reply.calls else "stop"
    usage = {"prompt_tokens": reply.tokens, "completion_tokens": 0, "total_tokens": reply.tokens}
    head = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "created": 0, "model": model}
    chunks = [
        {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
    ]
    return "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"]).encode()


class MockChat:
    """Context manager: serves `script` on 127.0.0.1 and records each request body."""

    def __init__(self, script: Script = ()) -> None:
        requests: list[Json] = []
        answer = script if callable(script) else in_order(script)

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                raw = self.rfile.read(int(self.headers["Content-Length"]))
                if not self.path.endswith("/chat/completions"):
                    self.send_error(404)
                    return
                body = json.loads(raw)
                requests.append(body)
                stream = _stream(answer(body), body["model"])
                with contextlib.suppress(ConnectionError):  # an interrupted client hangs up
                    self.send_response(200)
                    self.send_header("Content-Type", "text/event-stream")
                    self.send_header("Content-Length", str(len(stream)))
                    self.end_headers()
                    self.wfile.write(stream)

            def log_message(self, format: str, *args: Any) -> None:
                pass

        self.requests = requests
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)

    @property
    def url(self) -> str:
        """The base URL to give the client."""
        return f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self) -> MockChat:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exc: object) -> None:
        self._server.shutdown()
        self._server.server_close()


@dataclass(frozen=True)
class Run:
    """What one client run did. `requests` are the bodies the model would have received."""

    requests: list[Json]
    returncode: int
    stdout: str
    stderr: str
    seconds: float

    @property
    def events(self) -> list[Json]:
        """What the client printed, one JSON object a line."""
        return [json.loads(line) for line in self.stdout.split("\n") if line.startswith("{")]

    @property
    def session_id(self) -> str:
        """The id to pass as `resume`; hooks see the same one."""
        named = (event.get("sessionId") or event.get("sessionID") for event in self.events[::-1])
        return str(next(filter(None, named)))


def network_is_isolated() -> bool:
    """True when loopback is this process's only network interface."""
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def communicate(
    argv: Sequence[str], cwd: Path, env: Mapping[str, str], stdin: str, timeout: float
) -> tuple[int, str, str, float]:
    if not network_is_isolated():
        raise RuntimeError("run inside `unshare -n` with lo up")
    started = time.monotonic()
    with subprocess.Popen(
        argv,
        cwd=cwd,
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            stdout, stderr = process.communicate(stdin, timeout)
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)  # the client has children
            raise
    return process.returncode, stdout, stderr, time.monotonic() - started
