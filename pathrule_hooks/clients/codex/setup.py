"""What we add to Codex's settings, and whether it trusts our hooks."""

import os
import shutil
import subprocess
import threading
from pathlib import Path

from pathrule_hooks import __version__, json_text
from pathrule_hooks.clients import settings
from pathrule_hooks.clients.codex.config import config_folder
from pathrule_hooks.clients.event import EVENTS, EventName, HookSlot
from pathrule_hooks.clients.processes import kill_group
from pathrule_hooks.clients.settings import Fault, Hook, ProjectPlan, Setup, Wiring
from pathrule_hooks.clients.settings_file import Settings, SettingsFile

_TRUST = 'Start `codex` and trust the Pathrule hooks at "Hooks need review", or type /hooks.'
_TOOLS = "Bash|apply_patch"
# The events that deliver, and their matchers.
_DELIVERING = {
    EventName.SESSION_START: "",
    EventName.SUBAGENT_START: "",
    EventName.PROMPT: "",
    EventName.AFTER_TOOL: _TOOLS,
}
_LIMIT_KEY = "additionalContextLimit"
# Codex counts four bytes to a token.
_RAISED_TOKENS, _RAISED_BYTES = 50_000, 190_000
_SERVER_SECONDS = 10
_HEADLESS_FEATURES_OFF = ("hooks", "shell_tool", "unified_exec", "view_image", "apps", "plugins")


class CodexSetup(Setup):
    PROGRAM = "codex"
    SERVER_TABLE = "mcp_servers"
    AFTER_INSTALL = f"Codex skips a hook until you trust it. {_TRUST}"

    def folder(self) -> Path:
        return Path(config_folder())

    def files(self) -> tuple[Path, Path]:
        return self.folder() / "hooks.json", self.folder() / "config.toml"

    def hooks_for(self, file: SettingsFile) -> list[Hook]:
        hooks = []
        for event, matcher in _DELIVERING.items():
            placed, number = settings.our_hooks(file, event), 0
            # Raising an old hook's limit would cost its trust, so it gets a second beside it.
            if placed and _LIMIT_KEY not in placed[0].definition:
                hooks.append(Hook(event, matcher))
                number = 1
            slot = HookSlot(number, 1, _RAISED_BYTES)
            hooks.append(Hook(event, matcher, slot, options={_LIMIT_KEY: _RAISED_TOKENS}))
        guards = [Hook(EventName.BEFORE_TOOL, _TOOLS), Hook(EventName.BEFORE_TOOL, "^mcp__.*")]
        return [*hooks, *guards, Hook(EventName.BEFORE_COMPACT), Hook(EventName.STOP)]

    def project_plan(self) -> ProjectPlan:
        return ProjectPlan(
            file=".codex/hooks.json",
            user_file="${CODEX_HOME:-$HOME/.codex}/hooks.json",
            hooks=self.hooks_for(SettingsFile(Path("hooks.json"), None)),
        )

    def add(self, hooks: SettingsFile, servers: SettingsFile, wiring: Wiring) -> list[str]:
        hooks.has_bom = False  # Codex ignores a hooks.json that starts with one
        return super().add(hooks, servers, wiring)

    def remove_hooks(self, hooks: SettingsFile, original: SettingsFile) -> list[str]:
        before = {event: settings.all_hooks(hooks, event) for event in settings.events_in(hooks)}
        super().remove_hooks(hooks, original)
        return [
            f"Another {event} hook has moved up, so Codex will ask you to trust it again."
            for event, placed in before.items()
            if any(hook not in placed for hook in settings.all_hooks(hooks, event))
        ]

    def is_untrusted(self) -> bool:
        hooks, config = map(SettingsFile.read, self.files()[:2])
        return _count_without_stored_trust(hooks, config) > 0

    def faults(self, hooks: SettingsFile, servers: SettingsFile) -> list[Fault]:
        if servers.peek("features", "hooks") is False:
            return [Fault(f"{servers.path} sets features.hooks = false", "Remove that setting.")]
        listing = _list_hooks(self.PROGRAM)
        if listing is None:
            untrusted = _count_without_stored_trust(hooks, servers)
        else:
            ours = [hook for hook in listing.get("hooks", []) if settings.is_ours(hook)]
            if not ours and any(settings.our_hooks(hooks, event) for event in EVENTS):
                cause = (
                    "; ".join(map(str, listing.get("warnings", [])))
                    or "it lists none of Pathrule's hooks"
                )
                return [Fault(f"Codex does not load {hooks.path}: {cause}", "Fix that file.")]
            untrusted = sum(h.get("trustStatus") != "trusted" or not h.get("enabled") for h in ours)
        if untrusted:
            subject, pronoun = ("hook is", "it") if untrusted == 1 else ("hooks are", "them")
            cause = f"{untrusted} {subject} not trusted yet, so Codex skips {pronoun}"
            return [Fault(cause, _TRUST)]
        return []

    def headless_options(self) -> list[str]:
        servers = SettingsFile.read(self.files()[1]).peek(self.SERVER_TABLE) or ()
        overrides = [
            *('web_search="disabled"', "agents.enabled=false", 'approval_policy="never"'),
            *(f"features.{name}=false" for name in _HEADLESS_FEATURES_OFF),
            *(f"mcp_servers.{name}.enabled=false" for name in servers),
        ]
        # apply_patch has no switch, but the read-only sandbox refuses whatever it tries.
        return [
            *("exec", "--skip-git-repo-check", "--ephemeral", "--sandbox", "read-only"),
            *(word for override in overrides for word in ("-c", override)),
        ]


def _list_hooks(program: str) -> Settings | None:
    """Ask Codex's app server for its list of hooks. Return None if it gives no answer."""
    if not shutil.which(program):
        return None
    client = {"name": "pathrule", "version": __version__}
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": client}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [os.getcwd()]}},
    ]
    with subprocess.Popen(
        [program, "-c", "analytics.enabled=false", "-c", "features.plugins=false", "app-server"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        bufsize=0,
    ) as server:
        assert server.stdin and server.stdout
        watchdog = threading.Timer(_SERVER_SECONDS, kill_group, (server.pid,))
        watchdog.start()
        try:
            server.stdin.write(b"".join(json_text.dumps(request) + b"\n" for request in requests))
            answer = next(m for m in map(json_text.loads, server.stdout) if m.get("id") == 2)
            return dict(answer["result"]["data"][0])
        except (OSError, ValueError, LookupError, StopIteration, TypeError, AttributeError):
            return None
        finally:
            watchdog.cancel()
            kill_group(server.pid)


def _count_without_stored_trust(hooks: SettingsFile, config: SettingsFile) -> int:
    keys = [
        f"{hooks.path}:{settings.snake_case(event)}:{hook.group}:{hook.position}"
        for event in EVENTS
        for hook in settings.our_hooks(hooks, event)
    ]
    return sum(not config.peek("hooks", "state", key, "trusted_hash") for key in keys)


SETUP = CodexSetup()
