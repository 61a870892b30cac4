"""Drive the real OpenCode against a scripted mock of the Chat Completions API.

The client gets a scrubbed environment, and is only started where loopback is the sole network
interface. `tests/run --clients` arranges that.
"""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tests.clients.chat import (
    Json,
    MockChat,
    Reply,
    Run,
    Script,
    call,
    communicate,
    network_is_isolated,
)

#: The model's name decides the tools: `write` and `edit`, or `apply_patch`.
EDIT_MODEL = "claude-sonnet-4-5"
PATCH_MODEL = "gpt-5.4"
#: The mock's context window. A reply that reports this many tokens is followed by a compaction.
CONTEXT_TOKENS = 200_000


def patch(body: str) -> Reply:
    """PATCH_MODEL calls apply_patch; `body` goes between the Begin and End Patch lines."""
    return call("apply_patch", {"patchText": f"*** Begin Patch\n{body}\n*** End Patch\n"})


def client_env(
    home: Path, url: str, model: str = EDIT_MODEL, extra: Mapping[str, str] | None = None
) -> dict[str, str]:
    """A scrubbed environment that selects the mock without touching opencode.json."""
    provider = {
        "npm": "@ai-sdk/openai-compatible",  # bundled in the client
        "options": {"baseURL": url, "apiKey": "dummy"},
        "models": {model: {"limit": {"context": CONTEXT_TOKENS, "output": 8000}}},
    }
    config = {
        "provider": {"mock": provider},
        "enabled_providers": ["mock"],
        "model": f"mock/{model}",
        "share": "disabled",
    }
    return {
        "PATH": os.defpath,
        "HOME": str(home),
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "npm_config_offline": "true",  # else plugins wait for an install that cannot succeed
        **(extra or {}),
    }


def run_opencode(
    home: Path,
    project: Path,
    prompt: str,
    replies: Script = (),
    flags: Sequence[str] = (),
    *,
    resume: str | None = None,
    model: str = EDIT_MODEL,
    env: Mapping[str, str] | None = None,
    client: str | Path,
    timeout: float = 180,
) -> Run:
    """Run `opencode run` once in `project`, with `home` as HOME. `flags=["--fork"]` forks.

    When `replies` run out the model says "done". The rig writes no config.
    """
    home.mkdir(parents=True, exist_ok=True)
    argv = [str(client), "run", "--format=json", f"--model=mock/{model}", *flags]
    argv += [f"--session={resume}"] if resume else ["--title=Test"]  # no request for a title
    with MockChat(replies) as mock:
        environment = client_env(home, mock.url, model, env)
        return Run(mock.requests, *communicate(argv, project, environment, prompt, timeout))


class Session:
    """One session of a running client, driven through the API that its terminal interface uses."""

    def __init__(self, url: str, mock: MockChat) -> None:
        self._url, self._mock = f"{url}/session", mock
        self._url += "/" + self._post("", title="Test")["id"]

    def prompt(self, text: str) -> Json:
        """The last request of the turn."""
        answer = self._post("/message", parts=[{"type": "text", "text": text}])
        self._last_prompt = answer["info"]["parentID"]
        return self._mock.requests[-1]

    def undo(self) -> None:
        self._post("/revert", messageID=self._last_prompt)

    def compact(self) -> None:
        self._post("/summarize", providerID="mock", modelID=EDIT_MODEL)

    def _post(self, path: str, **body: Any) -> Any:
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(self._url + path, json.dumps(body).encode(), headers)
        with urllib.request.urlopen(request, timeout=180) as response:
            return json.load(response)


@contextlib.contextmanager
def served(home: Path, project: Path, client: Path) -> Iterator[Session]:
    """Many prompts in one process, which `opencode run` cannot give."""
    if not network_is_isolated():
        raise RuntimeError("run inside `unshare -n` with lo up")
    with (
        MockChat() as mock,
        subprocess.Popen(
            [client, "serve", "--hostname=127.0.0.1"],
            cwd=project,
            env=client_env(home, mock.url),
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as server,
    ):
        try:
            line = next(line for line in server.stdout if "listening on" in line)
            yield Session(line.split()[-1], mock)
        finally:
            os.killpg(server.pid, signal.SIGKILL)
