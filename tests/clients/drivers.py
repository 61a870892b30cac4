"""The real clients behind one interface, each in a home that our installer set up."""

import json

import pytest

from tests.clients import chat, claude_rig, codex_rig, copilot_rig, opencode_rig

REFUNDS = "how long is the refund approval window?"
COUPONS = "what is the coupon stacking order?"
SUBTASK = "SUBTASK look around"


def copies(request, word):
    """How often the model would read `word`, wherever in the request it is."""
    return json.dumps(request).count(word)


def counts(request, *words):
    return [copies(request, word) for word in words]


class ClaudeCode:
    name = "claude-code"
    say = staticmethod(claude_rig.say)

    def __init__(self, programs, repo):
        self.program = str(programs / "claude")
        self.repo = repo
        self.home = repo.sandbox.home
        self.env = {}
        self.allowed = ["Bash", "Write", "Edit", "mcp__pathrule__pathrule_write"]

    def run(self, prompts, replies=(), *, resume=None, fork=None, flags=()):
        flags = ["--permission-mode", "manual", "--allowedTools", ",".join(self.allowed), *flags]
        flags += ["--resume", resume or fork] if resume or fork else []
        flags += ["--fork-session"] if fork else []
        run = claude_rig.run_claude(
            self.home, self.repo.root, prompts, replies, flags, env=self.env, client=self.program
        )
        assert run.returncode == 0, run.stderr
        return run

    def shell(self, command, *, overflow=False):
        reply = claude_rig.call("Bash", command=command)
        return claude_rig.Reply(reply.blocks, 990_000) if overflow else reply

    def create(self, path, text):
        return [claude_rig.call("Write", file_path=str(self.repo.root / path), content=text)]

    def edit(self, path, old, new):
        file = str(self.repo.root / path)
        return [
            claude_rig.call("Read", file_path=file),
            claude_rig.call("Edit", file_path=file, old_string=old, new_string=new),
        ]

    def mcp(self, tool, server="pathrule", **arguments):
        return claude_rig.call(f"mcp__{server}__{tool}", **arguments)

    def blocks(self, request):
        texts = [text for _, text in claude_rig.texts(request) if "<pathrule-" in text]
        found = "\n".join(texts).replace(" hook additional context: ", " hook success: ")
        pieces = found.split(" hook success: ")[1:]
        return [p[: p.index(">", p.rindex("</pathrule-")) + 1] for p in pieces]

    def delegate(self, *, inherit, kind="general-purpose"):
        """The subagent's requests and the parent's last, after a prompt about refunds."""
        self.env = {"CLAUDE_CODE_FORK_SUBAGENT": "1"} if inherit else {}
        kind = "fork" if inherit else kind
        spawn = claude_rig.call(
            "Agent", description="Look", prompt=SUBTASK, subagent_type=kind, run_in_background=False
        )
        parent, child = iter([spawn]), iter([self.shell("cat db/schema.sql")])

        def is_child(body):
            return any(SUBTASK in text for role, text in claude_rig.texts(body) if role == "user")

        def script(body):
            replies = child if is_child(body) else parent
            return next(replies, self.say("done")) if body.get("tools") else self.say("ok")

        requests = [r for r in self.run(REFUNDS, script).requests if r.get("tools")]
        return [r for r in requests if is_child(r)], [r for r in requests if not is_child(r)][-1]


class Codex:
    name = "codex"
    say = staticmethod(codex_rig.say)

    def __init__(self, programs, repo):
        self.program = str(programs / "codex")
        self.repo = repo
        self.home = repo.sandbox.home
        self.env = {}
        self.path = codex_rig.client_env(self.home)["PATH"]
        self.model = codex_rig.DIRECT_MODEL
        self.folder = ""
        self.flags = [codex_rig.TRUST_HOOKS, "--sandbox", "danger-full-access"]

    def run(self, prompts, replies=(), *, resume=None, fork=None, flags=()):
        """One process for each prompt. The result is that of the last, with every request."""
        subcommand = ("resume", resume) if resume else ("fork", fork) if fork else ()
        script, requests = replies if callable(replies) else iter(replies), []
        for prompt in [prompts] if isinstance(prompts, str) else prompts:
            run = codex_rig.run_codex(
                self.home,
                self.repo.root / self.folder,
                prompt,
                script,
                [*self.flags, *flags],
                subcommand=subcommand,
                model=self.model,
                env=self.env,
                client=self.program,
            )
            assert run.returncode == 0, run.stderr
            subcommand = ("resume", run.session_id) if run.requests else subcommand
            requests += run.requests
        run.requests[:] = requests
        return run

    def shell(self, command, *, overflow=False):
        return codex_rig.shell(command, 990_000 if overflow else 10)

    def create(self, path, text):
        lines = "\n".join(f"+{line}" for line in text.splitlines())
        return [codex_rig.patch(f"*** Add File: {path}\n{lines}")]

    def edit(self, path, old, new):
        lines = [f"-{line}" for line in old.splitlines()] + [f"+{x}" for x in new.splitlines()]
        return [codex_rig.patch("\n".join([f"*** Update File: {path}", "@@", *lines]))]

    def mcp(self, tool, server="pathrule", **arguments):
        return codex_rig.call(tool, arguments, namespace=f"mcp__{server}")

    def blocks(self, request):
        texts = codex_rig.texts(request, "developer")
        return [text.strip() for text in texts if text.startswith("<pathrule-")]

    def delegate(self, *, inherit):
        """The subagent's requests and the parent's last, after a prompt about refunds."""
        self.model = None
        task = {"task_name": "look", "message": SUBTASK, "fork_turns": "all" if inherit else "none"}
        parent = iter(
            [
                codex_rig.call("spawn_agent", task, "collaboration"),
                codex_rig.call("wait_agent", {"timeout_ms": 30_000}, "collaboration"),
            ]
        )
        read = 'text(await tools.exec_command({cmd: "cat db/schema.sql"}))'
        child, threads = iter([codex_rig.code(read)]), []

        def is_child(body):
            threads.append(body["client_metadata"]["thread_id"])
            return threads[-1] != threads[0]

        def script(body):
            return next(child if is_child(body) else parent, self.say("done"))

        requests = self.run(REFUNDS, script).requests
        return [r for r in requests if is_child(r)], [r for r in requests if not is_child(r)][-1]


class _ChatClient:
    """It takes one prompt a process, and shows our blocks at the end of other text."""

    say = staticmethod(chat.say)
    shell = staticmethod(chat.shell)

    def __init__(self, programs, repo):
        self.program = programs / self.name
        self.repo = repo
        self.home = repo.sandbox.home
        self.env = {}
        repo.pathrule("install", "--client", self.name, "--offline")

    def run(self, prompts, replies=(), *, folder="", resume=None, **options):
        """The result is that of the last process, with every request."""
        script, requests = replies if callable(replies) else chat.in_order(replies), []
        options |= {"env": self.env, "client": self.program}
        for prompt in [prompts] if isinstance(prompts, str) else prompts:
            project = self.repo.root / folder
            run = self.start(self.home, project, prompt, script, resume=resume, **options)
            assert run.returncode == 0, run.stderr
            resume = run.session_id
            requests += run.requests
        run.requests[:] = requests
        return run

    def blocks(self, request):
        texts = [text for text in chat.texts(request) if "<pathrule-" in text]
        return [t[t.index("<pathrule-") : t.index(">", t.rindex("</pathrule-")) + 1] for t in texts]


class Copilot(_ChatClient):
    name = "copilot"
    start = staticmethod(copilot_rig.run_copilot)

    def __init__(self, programs, repo):
        super().__init__(programs, repo)
        # Without a folder to share, it unpacks 235 MB into each home.
        self.env = {"COPILOT_PKG_CACHE_HOME": str(programs.parent / ".cache")}

    def view(self, path):
        return chat.call("view", {"path": str(self.repo.root / path)})

    def mcp(self, tool, server="pathrule", **arguments):
        return chat.call(f"{server}-{tool}", arguments)


class OpenCode(_ChatClient):
    name = "opencode"
    start = staticmethod(opencode_rig.run_opencode)

    def run(self, *arguments, **options):
        run = super().run(*arguments, **options)
        run.requests[:] = [request for request in run.requests if not chat.is_compaction(request)]
        return run

    def mcp(self, tool, server="pathrule", **arguments):
        return chat.call(f"{server}_{tool}", arguments)


DRIVERS = {driver.name: driver for driver in (ClaudeCode, Codex, Copilot, OpenCode)}
# For a test of `agent` that needs only what all four drivers have.
in_every_client = pytest.mark.parametrize("client", DRIVERS)
