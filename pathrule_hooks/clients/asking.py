"""One question to the user's own client, with its tools and every hook off."""

import os
import shutil
import signal
import subprocess
import tempfile

from pathrule_hooks.clients import claude_code_settings, codex_settings
from pathrule_hooks.clients.event import CLAUDE_CODE, CODEX
from pathrule_hooks.clients.settings_file import SettingsFile
from pathrule_hooks.errors import PathruleError

PROGRAMS = {CLAUDE_CODE: claude_code_settings.PROGRAM, CODEX: codex_settings.PROGRAM}
_SECONDS = 300
_CODEX_FEATURES_OFF = ("hooks", "shell_tool", "unified_exec", "view_image", "apps", "plugins")


def installed_clients() -> list[str]:
    return [client for client, program in PROGRAMS.items() if shutil.which(program)]


def ask(client: str, question: str, model: str | None) -> str:
    options = _claude_options() if client == CLAUDE_CODE else _codex_options()
    command = [PROGRAMS[client], *options, *(["--model", model] if model else [])]
    # An empty folder, so that the repo's own instructions and settings play no part.
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, "PATHRULE_DISABLE": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process,
    ):
        try:
            answer, complaint = process.communicate(question, _SECONDS)
        except BaseException as error:
            os.killpg(process.pid, signal.SIGKILL)
            if isinstance(error, subprocess.TimeoutExpired):
                raise PathruleError(f"{command[0]} gave no answer in {_SECONDS} s") from None
            raise
    if process.returncode:
        cause = (complaint.strip() or answer.strip()).rpartition("\n")[2][:300]
        raise PathruleError(f"{command[0]} failed: {cause}", "Check that it runs and is signed in.")
    return answer


def _claude_options() -> list[str]:
    return [
        *("-p", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
        *("--no-session-persistence", "--settings", '{"disableAllHooks": true}'),
    ]


def _codex_options() -> list[str]:
    servers = SettingsFile.read(codex_settings.files()[1]).peek(codex_settings.SERVER_TABLE) or ()
    overrides = [
        *('web_search="disabled"', "agents.enabled=false", 'approval_policy="never"'),
        *(f"features.{name}=false" for name in _CODEX_FEATURES_OFF),
        *(f"mcp_servers.{name}.enabled=false" for name in servers),
    ]
    # apply_patch has no switch, but the read-only sandbox refuses whatever it tries.
    return [
        *("exec", "--skip-git-repo-check", "--ephemeral", "--sandbox", "read-only"),
        *(word for override in overrides for word in ("-c", override)),
    ]
