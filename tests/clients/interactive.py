"""Esc and rewind: Claude Code's own interface in tmux, and Codex's control protocol."""

import json
import os
import shlex
import signal
import subprocess
import threading
import time

from tests.clients import claude_rig, codex_rig

_PATIENCE = 60


def wait_for(condition, describe=lambda: ""):
    deadline = time.monotonic() + _PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.05)
    return found


class _Conversation:
    """A scripted model that can be made to hang, so that there is time to press Esc."""

    def __init__(self, say):
        self.requests = []
        self._say = say
        self._replies = []
        self._hanging = None

    def script(self, body):
        if self._is_side_request(body):
            return self._say("ok")
        hanging = self._hanging
        self.requests.append(body)
        if self._replies:
            return self._replies.pop(0)
        if hanging:
            hanging.wait(_PATIENCE)
        return self._say(f"ANSWER-{len(self.requests)}.")

    def prompt(self, text, replies=()):
        """A whole turn. Returns its last request."""
        expected = len(self.requests) + len(replies) + 1
        self._replies = list(replies)
        self._send(text)
        self._wait_for_answer(expected)
        return self.requests[-1]

    def interrupt(self, text, replies=()):
        """Send a prompt, and press Esc while the model thinks after `replies`."""
        expected = len(self.requests) + len(replies) + 1
        self._replies, self._hanging = list(replies), threading.Event()
        self._send(text)
        wait_for(lambda: len(self.requests) >= expected)
        self._escape()
        self._hanging.set()
        self._hanging = None


class ClaudeCodeTerminal(_Conversation):
    def __init__(self, agent):
        super().__init__(claude_rig.say)
        self._agent = agent
        self._socket = agent.repo.sandbox.folder / "tmux"

    def __enter__(self):
        self._api = claude_rig.mock_api(self.script)
        url, _ = self._api.__enter__()
        self._skip_first_run_questions()
        env = {**claude_rig.client_env(self._agent.home, url), "TERM": "xterm", "LANG": "C.UTF-8"}
        command = ["env", "-i", *(f"{key}={value}" for key, value in env.items())]
        command += [self._agent.program, "--permission-mode", "manual", "--allowedTools", "Bash"]
        size = ("-x", "160", "-y", "100")
        self._tmux("new-session", "-d", *size, "-c", self._agent.repo.root, shlex.join(command))
        self._wait_for_text("❯")
        return self

    def __exit__(self, *error):
        self._tmux("kill-server")
        self._api.__exit__(*error)

    def rewind(self):
        """To before the last prompt."""
        self.command("/rewind", "(current)")
        self._keys("Up")
        self._keys("Enter")
        self._wait_for_text("Restore conversation")
        self._keys("Enter")
        wait_for(lambda: f"ANSWER-{len(self.requests)}." not in self._screen(), self._screen)
        self._clear_input()

    def accept(self, text):
        """A command that asks first, with "No" above "Yes"."""
        self.command(text, "❯ No")
        # It ignores keys for a moment.
        wait_for(lambda: "❯ Yes" in self._screen() or self._keys("Down"), self._screen)
        self._keys("Enter")
        # A second question may follow, whose first answer is a yes.
        wait_for(lambda: "⎿" in self._screen() or self._keys("Enter"), self._screen)
        self._wait_until_idle()

    def command(self, text, shows):
        self._send(text)
        self._wait_for_text(shows)

    def shown(self):
        return self._screen()

    def _is_side_request(self, body):
        return not body.get("tools")

    def _send(self, text):
        self._tmux("send-keys", "-l", text)
        wait_for(lambda: text in self._input(), self._screen)
        self._keys("Enter")

    def _wait_for_answer(self, number):
        self._wait_for_text(f"ANSWER-{number}.")
        self._wait_until_idle()

    def _escape(self):
        self._keys("Escape")
        self._wait_until_idle()
        self._clear_input()

    def _wait_until_idle(self):
        wait_for(lambda: "esc to interrupt" not in self._screen(), self._screen)
        time.sleep(0.5)

    def _clear_input(self):
        """The client puts an abandoned prompt back in the box."""
        self._keys("C-e")
        self._keys("C-u")

    def _input(self):
        return "\n".join(line for line in self._screen().split("─" * 40 + "\n")[-2:])

    def _keys(self, key):
        time.sleep(0.4)  # keys that come faster are taken for a paste
        self._tmux("send-keys", key)

    def _wait_for_text(self, text):
        wait_for(lambda: text in self._screen(), self._screen)

    def _screen(self):
        return self._tmux("capture-pane", "-p")

    def _tmux(self, *arguments):
        return self._agent.repo.sandbox.run("tmux", "-u", "-S", self._socket, *arguments).stdout

    def _skip_first_run_questions(self):
        file = self._agent.home / ".claude.json"
        answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {str(self._agent.repo.root): {"hasTrustDialogAccepted": True}},
        }
        file.write_text(json.dumps({**json.loads(file.read_text()), **answers}))


class CodexServer(_Conversation):
    """What Codex's own interface sends for Esc (`turn/interrupt`) and rewind (`thread/revert`)."""

    def __init__(self, agent):
        super().__init__(codex_rig.say)
        self._agent = agent
        self._messages = []
        self._turns = []

    def __enter__(self):
        assert codex_rig.network_is_isolated()
        self._mock = codex_rig.MockResponses(self.script).__enter__()
        self._process = subprocess.Popen(
            [self._agent.program, *self._mock.flags, "app-server"],
            cwd=self._agent.repo.root,
            env=codex_rig.client_env(self._agent.home),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        threading.Thread(target=self._listen, daemon=True).start()
        client = {"name": "test", "version": "1"}
        self.call("initialize", clientInfo=client, capabilities={"experimentalApi": True})
        self._write({"method": "initialized"})
        self._trust_hooks()
        self.start_thread()
        return self

    def __exit__(self, *error):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._mock.__exit__(*error)

    def start_thread(self, **options):
        options |= {"sandbox": "danger-full-access", "approvalPolicy": "never"}
        started = self.call("thread/start", model=codex_rig.DIRECT_MODEL, **options)
        self._thread = started["thread"]["id"]

    def rewind(self):
        """To before the last prompt."""
        self.call("thread/revert", threadId=self._thread, beforeTurnId=self._turns.pop())

    def call(self, method, **params):
        number = f"call-{time.monotonic_ns()}"
        self._write({"id": number, "method": method, "params": params})
        answer = wait_for(lambda: next((m for m in self._messages if m.get("id") == number), None))
        assert "result" in answer, answer
        return answer["result"]

    def hook_runs(self):
        """What its interface is told of each hook that ran."""
        return [m["params"]["run"] for m in self._messages if m.get("method") == "hook/completed"]

    def _trust_hooks(self):
        hooks = self.call("hooks/list", cwds=[str(self._agent.repo.root)])["data"][0]["hooks"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
        edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
        self.call("config/batchWrite", edits=[edit], reloadUserConfig=True)

    def _is_side_request(self, body):
        return False

    def _send(self, text):
        turn = self.call(
            "turn/start", threadId=self._thread, input=[{"type": "text", "text": text}]
        )
        self._turns.append(turn["turn"]["id"])

    def _wait_for_answer(self, _number):
        wait_for(self._has_ended)

    def _has_ended(self):
        ends = [m["params"] for m in self._messages if m.get("method") == "turn/completed"]
        return any(end["turn"]["id"] == self._turns[-1] for end in ends)

    def _escape(self):
        self.call("turn/interrupt", threadId=self._thread, turnId=self._turns[-1])
        wait_for(self._has_ended)

    def _write(self, message):
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def _listen(self):
        for line in self._process.stdout:
            self._messages.append(json.loads(line))


CONVERSATIONS = {"claude-code": ClaudeCodeTerminal, "codex": CodexServer}
