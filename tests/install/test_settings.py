import json
import shutil
import stat
import tomllib

import pytest

THEIRS = {"hooks": [{"type": "command", "command": "their-hook é"}]}
CLAUDE = {"model": "opus", "hooks": {"Stop": [THEIRS]}, "permissions": {"allow": ["Bash(ls)"]}}
CODEX = '# mine\nmodel = "x"  # keep\n\n[mcp_servers.theirs]\ncommand = "t"\n\n[tui]\nx = 1\n'


def put(sandbox, path, data):
    file = sandbox.home / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data if isinstance(data, bytes) else data.encode())
    return file


def settings(sandbox):
    files = [*sandbox.home.glob(".c[lo][ad]*/*"), *sandbox.home.glob(".claude.json")]
    return {str(file.relative_to(sandbox.home)): file.read_bytes() for file in files}


def test_other_settings_survive_two_installs_and_an_uninstall(bare):
    real = put(bare, "dotfiles/claude.json", json.dumps(CLAUDE, indent=4).encode("utf-8-sig"))
    real.chmod(0o640)
    (bare.home / ".claude").mkdir()
    bare.hook_files["claude-code"].symlink_to(real)
    put(bare, ".claude.json", '{"mcpServers":{},"big":12345678901234567890123,"odd":"\\ud83d"}')
    put(bare, ".codex/hooks.json", json.dumps({"hooks": {"Stop": [THEIRS]}}).encode("utf-8-sig"))
    put(bare, ".codex/config.toml", CODEX.replace("\n", "\r\n"))
    before = settings(bare)

    bare.install()
    installed = settings(bare)
    for client in ("claude-code", "codex"):
        groups = json.loads(bare.hook_files[client].read_bytes())["hooks"]["Stop"]
        assert groups[0] == THEIRS and len(groups) == 2
    assert real.read_bytes().startswith(b'\xef\xbb\xbf{\n    "model"')
    assert json.loads(installed[".claude.json"])["big"] == 12345678901234567890123
    assert b'model = "x"  # keep\r\n' in installed[".codex/config.toml"]
    assert settings(bare.install()) == installed

    bare.pathrule("uninstall")
    assert settings(bare) == before and not bare.launchers.exists()
    assert (
        bare.hook_files["claude-code"].is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o640
    )


def test_uninstall_removes_files_that_only_we_wrote_and_no_knowledge(repo):
    repo.pathrule("add", "preference", "Short", "-b", "Text.")
    repo.pathrule("uninstall")
    assert settings(repo.sandbox) == {} and (repo.sandbox.config / "preferences/short.md").exists()
    assert (
        repo.pathrule("uninstall").stdout == "No agent was set up, so there is nothing to remove.\n"
    )


def test_what_was_added_after_the_install_survives_and_a_shift_is_reported(sandbox):
    file, config = sandbox.hook_files["codex"], sandbox.home / ".codex/config.toml"
    hooks = json.loads(file.read_text())
    hooks["hooks"]["Stop"].append(THEIRS)
    file.write_text(json.dumps(hooks))
    config.write_text("# later\n" + config.read_text() + "\n[tui]\nx = 1\n")
    assert json.loads(sandbox.install().hook_files["codex"].read_text()) == hooks
    assert "Stop hook has moved up" in sandbox.pathrule("uninstall", "--client", "codex").stdout
    assert json.loads(file.read_text()) == {"hooks": {"Stop": [THEIRS]}}
    assert (
        tomllib.loads(config.read_text()) == {"tui": {"x": 1}} and "# later" in config.read_text()
    )
    assert sandbox.launchers.exists()


@pytest.mark.parametrize(
    ("path", "broken"),
    [
        (".claude/settings.json", '{"model": "x",}'),
        (".claude/settings.json", '{"hooks": []}'),
        (".claude.json", "[]"),
        (".codex/hooks.json", '{"hooks": {"Stop": {}}}'),
        (".codex/config.toml", "model = "),
    ],
)
def test_broken_settings_are_refused_and_nothing_is_touched(bare, path, broken):
    put(bare, path, broken)
    both = ("--client", "claude-code", "--client", "codex", "--offline")
    done = bare.pathrule("install", *both, check=False)
    assert done.returncode == 1 and path in done.stderr and "Nothing was changed" in done.stderr
    assert settings(bare) == {path: broken.encode()}


@pytest.mark.parametrize(
    "config", ["mcp_servers = {a = {command = 'x'}}\n", "mcp_servers.a.command = 'x'\nb = 1\n"]
)
def test_servers_in_any_toml_style_are_kept(bare, config):
    file = put(bare, ".codex/config.toml", config)
    bare.install()
    after = tomllib.loads(file.read_text())
    assert after["mcp_servers"].pop("pathrule")["args"] and after == tomllib.loads(config)


def test_a_foreign_server_of_our_name_is_left_alone(bare):
    file = put(bare, ".claude.json", '{"mcpServers": {"pathrule": {"command": "npx"}}}')
    assert "left as it is" in bare.pathrule("install", "--client", "claude", "--offline").stdout
    bare.pathrule("uninstall")
    assert json.loads(file.read_text())["mcpServers"]["pathrule"] == {"command": "npx"}


def test_clients_are_found_by_their_folders_and_variables_are_honoured(bare):
    assert "Neither" in bare.pathrule("install", "--offline").stdout
    env = {name: str(bare.home / name) for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME")}
    for folder in env:
        (bare.home / folder).mkdir()
    assert "until you trust it" in bare.pathrule("install", "--offline", env=env).stdout
    assert {file.name for folder in env for file in (bare.home / folder).iterdir()} == {
        *("settings.json", ".claude.json", "hooks.json", "config.toml")
    }
    assert "trusted_hash" not in (bare.home / "CODEX_HOME/config.toml").read_text()


def test_hooks_keep_the_folders_of_the_install(repo):
    repo.know("rules/a", "RULE")
    repo.sandbox.has_real_hooks = True
    session = repo.session()
    session.env = {"HOME": "/nonexistent", "XDG_STATE_HOME": str(repo.root / "elsewhere")}
    assert "RULE" in session.start()
    assert repo.sandbox.engine_status()["running"]
    assert session.ask_engine("UserPromptSubmit", prompt="hi").context == ""
    assert (repo.sandbox.state / "sessions").exists() and not (repo.root / "elsewhere").exists()


def test_doctor_runs_the_hooks_and_names_each_fix(repo):
    def faults():
        findings = json.loads(repo.pathrule("doctor", "--json", check=False).stdout)
        return [f"{f['message']} {f['fix']}" for f in findings if f["level"] == "fault"]

    repo.start_engine()  # the probes go through it, which is quicker
    (untrusted,) = faults()
    assert "Codex: 8 hooks are not trusted yet" in untrusted and "/hooks" in untrusted
    shutil.rmtree(repo.sandbox.home / ".codex")
    assert "vocabulary for counting tokens is missing" in repo.pathrule("doctor").stdout
    (repo.sandbox.launchers / "stop.py").unlink()
    repo.know("rules/bad", "Text.", status="maybe")
    hook, knowledge = faults()
    assert "Stop: " in hook and "pathrule install" in hook and "pathrule check" in knowledge


@pytest.mark.parametrize(
    ("path", "setting", "named"),
    [
        ("shop/.claude/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("shop/.claude/settings.local.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("home/.claude/settings.json", {"cleanupPeriodDays": "x"}, "cleanupPeriodDays"),
        (
            "home/.claude/settings.json",
            {"hooks": {"PreToolUse": [{"hooks": [{"type": "command"}]}]}},
            "no `command`",
        ),
    ],
)
def test_doctor_notices_settings_that_stop_hooks(repo, path, setting, named):
    shutil.rmtree(repo.sandbox.home / ".codex")
    repo.start_engine()
    file = repo.sandbox.folder / path
    repo.write(file, json.dumps((json.loads(file.read_text()) if file.exists() else {}) | setting))
    done = repo.pathrule("doctor", check=False)
    assert done.returncode == 1 and named in done.stdout and path in done.stdout


@pytest.mark.parametrize("where", ["group", "hook"])
def test_doctor_notices_a_hindered_hook_and_install_mends_it(repo, where):
    shutil.rmtree(repo.sandbox.home / ".codex")
    repo.start_engine()
    file = repo.sandbox.hook_files["claude-code"]
    settings = json.loads(file.read_text())
    (group,) = settings["hooks"]["PreToolUse"]
    if where == "group":
        group["matcher"] = "Read"
    else:
        group["hooks"][0]["async"] = True
    file.write_text(json.dumps(settings))
    done = repo.pathrule("doctor", check=False)
    assert done.returncode == 1 and "PreToolUse: " in done.stdout
    repo.pathrule("install", "--offline")
    assert repo.pathrule("doctor").returncode == 0


def test_doctor_notices_launchers_that_have_no_engine(sandbox):
    for folder in (".claude", ".codex"):
        shutil.rmtree(sandbox.home / folder)
    assert "outdated" not in sandbox.pathrule("doctor", check=False).stdout
    (sandbox.launchers / "engine.py").unlink()
    assert "hook scripts are outdated" in sandbox.pathrule("doctor", check=False).stdout
