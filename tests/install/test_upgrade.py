"""State made by the released commit, carried on by this one."""

import json
import shutil
import sys

import pytest

from tests.sandbox import CHECKOUT, CLIENTS, Sandbox, pip_variables

RELEASED = "a3f4a0b"
REFUNDS = "refund approval window"
# The release's hooks do not run on later Pythons.
pytestmark = pytest.mark.skipif(
    sys.version_info >= (3, 15), reason=f"{RELEASED} needs 3.14 or less"
)


class User(Sandbox):
    """Has an environment of their own, whose package pip replaces."""

    def __init__(self, folder):
        super().__init__(folder)
        self.env |= pip_variables()
        self.programs = self.folder / "environment/bin"
        self.run(sys.executable, "-m", "venv", self.programs.parent)

    def pathrule(self, *arguments, **options):
        return self.run(self.programs / "pathrule", *arguments, **options)

    def pip_install(self, source):
        self.run(self.programs / "pip", "install", "--quiet", "--no-compile", source)


def released_source(user):
    folder = user.folder / "released"
    git = ("git", "-c", "safe.directory=*", "-C", CHECKOUT)
    user.run(*git, "archive", "--output", f"{folder}.tar", RELEASED)
    shutil.unpack_archive(f"{folder}.tar", folder)
    return folder


def codex_hooks(user):
    return json.loads(user.hook_files["codex"].read_bytes())["hooks"]


def test_everything_made_by_the_release_carries_on(tmp_path):
    user = User(tmp_path)
    user.pip_install(released_source(user))
    repo = user.install().repo()
    repo.know("rules/root", "ROOT_RULE")
    repo.know("rules/db", "DB_RULE", paths=["db"])
    repo.know("rules/safe", "No.", enforcement="strict", constraints=[{"forbid_command": "reset"}])
    repo.know("memories/refunds", "REFUND_MEMORY", title=REFUNDS)
    repo.write(".cursor/rules/web.mdc", "---\nglobs: web/**\n---\nWEB_RULE\n")
    repo.pathrule("import")
    repo.pathrule("compile")
    repo.mcp("pathrule_write", kind="rule", title="Waits", body="PROPOSED_RULE")
    sessions = [repo.session(client) for client in CLIENTS]
    for session in sessions:
        had = session.start() + session.prompt(REFUNDS) + session.shell("cat web/a.ts")
        assert all(word in had for word in ("ROOT_RULE", "REFUND_MEMORY", "WEB_RULE"))
    registered, trusted = user.hook_files["codex"].read_bytes(), codex_hooks(user)

    # The package alone: the launchers are still the release's.
    user.pip_install(CHECKOUT)
    assert "session.launch" in (user.launchers / "launcher.py").read_text()
    assert user.hook_files["codex"].read_bytes() == registered
    for session in sessions:
        assert session.prompt(REFUNDS) + session.shell("cat web/a.ts") == ""
        assert "DB_RULE" in session.shell("cat db/schema.sql")
        assert session.before("Bash", {"command": "db reset"}).denial
    server = json.loads((user.home / ".claude.json").read_text())["mcpServers"]["pathrule"]
    call = {"name": "pathrule_read_memory", "arguments": {"id": "refunds"}}
    request = json.dumps({"id": 1, "method": "tools/call", "params": call})
    answer = user.run(server["command"], *server["args"], cwd=repo.root, stdin=request)
    assert "REFUND_MEMORY" in answer.stdout
    assert repo.pathrule("import").stdout.startswith("unchanged")
    assert repo.pathrule("compile", "--check").stdout == "Up to date.\n"
    assert "rule/root" in repo.pathrule("session", sessions[0].fields["session_id"]).stdout

    user.install()
    assert "session.launch" not in (user.launchers / "launcher.py").read_text()
    assert {event: groups[:1] for event, groups in codex_hooks(user).items()} == trusted
    repo.pathrule("approve", "waits")
    for session in sessions:
        block = session.prompt(REFUNDS)
        assert "PROPOSED_RULE" in block and block.count("\n## ") == 1
    repo.pathrule("uninstall")
    assert not any(file.exists() for file in user.hook_files.values())
