"""What starts the engine, and each way in which it ends."""

import json
import os
import shutil
import signal
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.sandbox import CHECKOUT, Sandbox, Session, wait_until

PROMPT = "UserPromptSubmit"


def wait_for_end(sandbox):
    wait_until(lambda: not sandbox.engines())


def test_the_first_event_starts_an_engine_that_answers_the_next(shop, client):
    assert shop.sandbox.engine_status()["running"] is False
    session = shop.session(client)
    assert "ROOT_RULE" in session.start()
    status = shop.sandbox.engine_status()
    assert status["running"] and [status["pid"]] == [e.pid for e in shop.sandbox.engines()]
    assert str(status["pid"]) in shop.pathrule("engine", "status").stdout
    shop.know("rules/new", "NEW_RULE")
    block = session.ask_engine(PROMPT, prompt="hi").context
    assert "NEW_RULE" in block and "ROOT_RULE" not in block
    assert session.ask_engine(
        "PreToolUse", tool_name="Bash", tool_input={"command": "reset"}
    ).denial


def test_eight_first_prompts_at_once_leave_one_process(shop):
    with ThreadPoolExecutor(8) as pool:
        blocks = list(pool.map(lambda _: shop.session().submit("hi"), range(8)))
    assert all("ROOT_RULE" in block for block in blocks)
    (engine,) = shop.sandbox.engines()
    assert shop.sandbox.engine_status()["pid"] == engine.pid and not engine.children()


def test_the_engine_keeps_nothing_of_the_session_that_started_it(shop):
    shop.sandbox.env |= {"API_KEY": "very-private", "CLAUDE_PROJECT_DIR": str(shop.root)}
    engine = shop.start_engine()
    assert not engine.environ().keys() & shop.sandbox.env.keys()
    assert engine.cwd() == "/" and os.getsid(engine.pid) == engine.pid
    (folder,) = (shop.sandbox.state / "engines").iterdir()
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert not engine.net_connections("inet")


def test_each_request_has_the_variables_of_its_own_hook(shop, engine):
    session = shop.session()
    session.env = {"PATHRULE_DISABLE": "1"}
    assert session.ask_engine(PROMPT, prompt="hi").context == ""
    session.env = {}
    assert "ROOT_RULE" in session.ask_engine(PROMPT, prompt="hi").context


def test_a_long_home_path_works(tmp_path):
    sandbox = Sandbox(tmp_path, "/".join(["Ana María's (work) folder"] * 12), is_direct=True)
    repo = sandbox.install().repo()
    repo.know("rules/a", "RULE")
    sandbox.has_real_hooks = True
    repo.start_engine()
    assert "RULE" in repo.session().ask_engine(PROMPT, prompt="hi").context
    repo.pathrule("engine", "stop")
    assert not sandbox.engines()


def test_only_a_real_event_in_a_workspace_starts_it(shop):
    sandbox, session = shop.sandbox, shop.session()
    Session(sandbox, "claude-code", sandbox.home).start()
    session.env = {"PATHRULE_DISABLE": "1"}
    session.start()
    trial = sandbox.hook_command("codex", PROMPT).replace("--client", "--dry-run --client")
    assert "ROOT_RULE" in sandbox.run_hook(trial, session.payload(PROMPT), shop.root).stdout
    assert not sandbox.engines()
    Session(sandbox, "claude-code", sandbox.folder).start()  # a folder of repos
    assert sandbox.engines()


def test_no_command_starts_it(shop):
    payload = shop.session().payload(PROMPT, prompt="hi")
    assert "ROOT_RULE" in shop.pathrule("hook", stdin=payload).stdout
    shutil.rmtree(shop.sandbox.home / ".codex")
    shop.pathrule("doctor")
    for verb in ("status", "warm", "stop"):
        shop.pathrule("engine", verb)
    assert not shop.sandbox.engines() and not (shop.sandbox.state / "engines").exists()


def test_warm_builds_the_index_and_needs_a_workspace(project):
    project.know("rules/a", "RULE")
    assert "is ready" in project.pathrule("engine", "warm").stdout
    assert any(file.is_file() for file in project.sandbox.cache.rglob("*"))
    outside = project.sandbox.pathrule("engine", "warm", check=False)
    assert outside.returncode == 1 and "pathrule init" in outside.stderr


def test_warm_says_when_the_index_cannot_be_saved(project):
    project.know("rules/a", "RULE")
    shutil.rmtree(project.sandbox.cache, ignore_errors=True)
    project.sandbox.cache.parent.mkdir(parents=True, exist_ok=True)
    project.sandbox.cache.write_text("not a folder")
    refused = project.pathrule("engine", "warm", check=False)
    assert refused.returncode == 1 and "cannot be saved" in refused.stderr


@pytest.mark.parametrize("command", ["engine stop", "uninstall", "install --offline"])
def test_none_is_left_when_a_command_returns(shop, engine, command):
    shop.pathrule(*command.split())
    assert not shop.sandbox.engines()
    assert shop.sandbox.engine_status()["state"] == "stopped"


def test_stop_ends_one_that_is_still_starting(shop):
    shop.session().start()
    assert "has stopped" in shop.pathrule("engine", "stop").stdout and not shop.sandbox.engines()
    assert shop.start_engine()


def test_it_ends_after_the_idle_time_and_a_status_is_no_work(shop):
    shop.sandbox.configure("[engine]\nidle_seconds = 2\n")
    shop.start_engine()
    wait_until(lambda: shop.sandbox.engine_status()["state"] == "stopped")
    assert not shop.sandbox.engines()


@pytest.mark.parametrize("gone", ["home", "launchers", "socket", "lock"])
def test_it_ends_when_its_files_are_gone(shop, engine, gone):
    if gone in ("home", "launchers"):
        shutil.rmtree(getattr(shop.sandbox, gone))
    else:
        next(shop.sandbox.state.glob(f"engines/*/{gone}")).unlink()
    wait_for_end(shop.sandbox)
    assert shop.sandbox.home.exists() == (gone != "home")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_next_event_replaces_one_that_was_killed(shop, engine, number):
    session = shop.session()
    assert "ROOT_RULE" in session.start()
    engine.send_signal(number)
    wait_until(lambda: shop.sandbox.engine_status()["state"] == "stopped")
    assert session.submit("hi") == ""
    assert shop.sandbox.engine_status()["pid"] not in (None, engine.pid)


def test_turning_it_off_takes_effect_at_once(shop, engine):
    shop.sandbox.turn_engine_off()
    with pytest.raises(AssertionError, match="answered by itself"):
        shop.session().ask_engine(PROMPT, prompt="hi")
    wait_for_end(shop.sandbox)
    assert "ROOT_RULE" in shop.session().start() and not shop.sandbox.engines()
    assert "turned off" in shop.pathrule("engine", "status").stdout


def test_it_ends_when_a_module_of_an_editable_install_changes(shop):
    copy = shop.sandbox.folder / "checkout"
    for name in ("pathrule_hooks", "hooks"):
        shutil.copytree(CHECKOUT / name, copy / name)
    shop.sandbox.run(sys.executable, "-m", "pathrule_hooks", "install", "--offline", cwd=copy)
    shop.start_engine()
    with (copy / "pathrule_hooks/errors.py").open("a") as module:
        module.write("# changed\n")
    wait_for_end(shop.sandbox)


def test_it_leaves_no_child(shop, engine):
    git = shop.write("bin/git", f"#!/bin/sh\necho $$ >{shop.root}/pid\nexec sleep 60\n")
    git.chmod(0o755)
    shop.read_in_place()
    session = shop.session()
    session.env = {"PATH": f"{git.parent}:{os.defpath}"}
    with ThreadPoolExecutor() as pool:
        start = pool.submit(session.start)
        child = psutil.Process(int(wait_until(lambda: git_pid(shop))))
        assert child.ppid() == engine.pid
        git.unlink()  # the hook then answers by itself, with the real git
        shop.pathrule("engine", "stop")
        assert "ROOT_RULE" in start.result()
    wait_until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE, 10)


def git_pid(shop):
    return (shop.root / "pid").exists() and shop.read("pid")


def test_one_that_cannot_start_is_reported_and_not_tried_at_every_event(shop):
    attempts = shop.root / "attempts"
    (shop.sandbox.launchers / "engine.py").write_text(f"open({str(attempts)!r}, 'a').write('x')")
    for _ in range(4):
        assert "ROOT_RULE" in shop.session().start()
        assert shop.sandbox.engine_status()["state"] == "failed"
    assert attempts.read_text() == "xxx"
    for folder in (".codex", ".claude"):
        shutil.rmtree(shop.sandbox.home / folder)
    findings = json.loads(shop.pathrule("doctor", "--json", check=False).stdout)
    assert any("engine could not start" in finding["message"] for finding in findings)
    shop.sandbox.install()
    assert shop.start_engine()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("enabled = 'maybe'", "`engine.enabled` is 'maybe'. Use true or false."),
        ("idle_seconds = 0", "`engine.idle_seconds` is 0. Use a whole number from 1 to"),
        ("idle_seconds = true", "`engine.idle_seconds` is true."),
        ("idle = 5", "`engine.idle` is not a setting. Did you mean"),
    ],
)
def test_a_bad_setting_is_named_and_left_at_its_default(project, setting, message):
    project.sandbox.configure(f"enabled = true\n[engine]\n{setting}\n")
    assert f"config.toml:3: {message}" in project.pathrule("engine", "status").stderr
    status = project.sandbox.engine_status()
    assert status["enabled"] and status["idle_seconds"] == 900


def test_a_repo_cannot_set_the_engine(project):
    project.configure("[engine]\nenabled = false\n")
    assert "`engine.enabled` is ignored in a repo" in project.pathrule("check", check=False).stdout
    assert project.sandbox.engine_status()["enabled"]
