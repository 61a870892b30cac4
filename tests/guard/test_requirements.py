"""What is due over a session: who shares it, what the model hears, and the end of a turn."""

import json
import shutil

import pytest

from tests.guard.agent import Agent, furnish, strict, with_remote

COMMIT = "git commit -am x"
DUE = "Due before `git commit`"


@pytest.fixture
def agent(repo):
    return Agent(furnish(repo))


def require_lint(repo, **more):
    strict(repo, "lint", ["*.go"], require_command="^lint", message="Run `lint`.", **more)


def test_a_denial_says_what_to_run_and_is_counted(agent, repo):
    require_lint(repo)
    agent.do("edit a.go", "edit pkg/b.go", "lint --fail")
    assert agent.ask(COMMIT).denial == (
        'Pathrule: `git commit` after an edit to a.go and 1 more breaks the strict rule "lint" '
        "(rule/lint). First run a command that matches `^lint`. Run `lint`. "
        "The call that last ran it failed, so that run does not count. "
        "If another command failed that call, run this one alone."
    )
    items = json.loads(repo.pathrule("stats", "--json").stdout)["items"]
    assert [item["denied"] for item in items] == [1]


def test_an_advisory_rule_warns_and_a_proposed_constraint_does_nothing(agent, repo):
    require_lint(repo, enforcement="advisory")
    strict(repo, "vet", [], require_command="vet", status="proposed")
    agent.do("edit a.go")
    answer = agent.ask(COMMIT)
    assert not answer.denial and "Run `lint`" in answer.context and "vet" not in answer.context


def test_each_context_is_told_at_its_first_edit(agent, repo):
    require_lint(repo)
    assert DUE not in agent.do("edit README.md").context
    first = agent.do("edit a.go").context
    assert DUE in first and "Text." in first
    assert not agent.do("lint", "edit a.go").context
    assert DUE in agent.do("edit a.go", agent_id="child").context
    agent.session.compact()
    assert DUE in agent.do("edit a.go").context


def test_only_a_command_is_due_after_the_last_edit(agent, repo):
    require_lint(repo)
    strict(repo, "log", ["api"], require_change="CHANGELOG.md")
    assert f"{DUE}, after your last edit: run" in agent.do("edit a.go").context
    assert f"{DUE}: change a file" in agent.do("edit api/a.py").context
    strict(repo, "docs", ["db"], require_change="README.md", before="push")
    assert "`git push`, once on a feature branch: change" in agent.do("edit db/1.sql").context


def test_many_reminders_fit_in_one_hooks_output(agent, repo):
    for number in range(40):
        strict(repo, f"r{number}", ["*.go"], require_command=f"x{number}", message="Run it. " * 30)
    contexts = [agent.do("edit a.go").context for _ in range(10)]
    assert max(len(context.encode()) for context in contexts) <= 9500
    assert "".join(contexts).count(DUE) == 40


def test_subagents_share_what_is_due_and_other_sessions_do_not(agent, repo):
    require_lint(repo)
    agent.do("edit a.go", agent_id="child")
    agent.session.compact()
    agent.session.start("resume")
    assert agent.ask(COMMIT).denial and not Agent(repo).ask(COMMIT).denial
    agent.do("lint", agent_id="another")
    assert not agent.ask(COMMIT).denial


def test_each_worktree_has_its_own_due(agent, repo):
    require_lint(repo)
    repo.commit()
    repo.git("worktree", "add", "-q", "trees/topic")
    agent.do("edit trees/topic/a.go", "lint")
    assert agent.ask(f"cd trees/topic && {COMMIT}").denial and not agent.ask(COMMIT).denial
    agent.do("cd trees/topic && lint")
    assert not agent.ask("git -C trees/topic commit -am x").denial


def test_each_repo_of_a_session_has_its_own_due(agent, repo):
    require_lint(repo)
    repo.sandbox.repo("blog").commit()
    session = repo.session(cwd="..")
    session.start()
    session.shell("echo 2 >> shop/a.go")
    assert not session.before("Bash", {"command": f"cd blog && {COMMIT}"}).denial
    assert "shop:rule/lint" in session.before("Bash", {"command": f"cd shop && {COMMIT}"}).denial


def test_before_push_lets_a_commit_through(agent, repo):
    require_lint(repo, before="push")
    agent.do("edit a.go", "edit a.go", COMMIT)
    assert "`git push` after" in agent.ask("git push origin main").denial
    for allowed in ("git push -n", "git push origin --delete old", "lint && git push"):
        assert not agent.ask(allowed).denial


def test_a_run_is_not_due_for_a_push_until_its_edit_is_committed(agent, repo):
    require_lint(with_remote(repo), before="push")
    agent.do("edit a.go", "edit README.md", "git commit -m x README.md", "git push")
    assert agent.ask(f"{COMMIT} && git push").denial


def test_a_run_is_due_only_for_the_branch_that_has_the_edit(agent, repo):
    require_lint(with_remote(repo), before="push")
    agent.do("git switch -c f", "edit a.go", COMMIT, "git push origin main", "git switch main")
    assert agent.ask("git push origin f").denial


def test_the_commit_that_ends_a_merge_needs_no_change(agent, repo):
    strict(repo, "log", ["api"], require_change="CHANGELOG.md")
    agent.do(f"git switch -c f && gofmt -w api/a.py && {COMMIT}", "git switch main")
    agent.do("edit api/a.py", "changelog", COMMIT, "git merge f", "edit api/a.py")
    agent.do("git commit -a --no-edit", "edit api/a.py")
    assert agent.ask(COMMIT).denial


def test_a_pulled_change_does_not_count_for_a_commit(agent, repo):
    strict(with_remote(repo), "log", ["api"], require_change="CHANGELOG.md")
    agent.do("edit api/a.py", "teammate && git pull")
    assert "entry" in repo.read("CHANGELOG.md") and agent.ask(COMMIT).denial


def test_a_denial_says_what_the_guard_could_not_count(agent, repo):
    strict(with_remote(repo), "log", ["api"], require_change="CHANGELOG.md", before="push")
    require_lint(repo)
    agent.do("edit api/a.py", "git commit -m x api", "edit CHANGELOG.md", "edit a.go")
    assert "once it is committed" in agent.ask("git push").denial
    assert "a call of its own" in agent.ask(f"git restore a.go && {COMMIT}").denial


def test_a_push_may_have_the_required_change_in_any_of_its_commits(agent, repo):
    strict(repo, "log", ["api"], require_change="CHANGELOG.md", before="push")
    repo.git("init", "-q", "--bare", "../remote")
    repo.git("remote", "add", "origin", "../remote")
    agent.do("git push -u origin main", f"changelog && {COMMIT}", "edit api/a.py", COMMIT)
    agent.do("git push", "edit api/a.py", COMMIT)
    assert "CHANGELOG.md" in agent.ask("git push").denial


@pytest.mark.parametrize(
    ("default", "setup"),
    [
        ("main", "git push origin main"),
        ("master", "git push origin master"),
        ("stable", "git push origin stable && git remote set-head origin stable"),
        ("main", "true"),
    ],
)
def test_a_branch_needs_the_required_change_only_once(agent, repo, default, setup):
    strict(repo, "log", ["api"], require_change="CHANGELOG.md", before="push")
    repo.git("init", "-q", "--bare", "../remote")
    repo.git("remote", "add", "origin", "../remote")
    agent.do(f"git branch -M {default}", f"changelog && {COMMIT}", setup)
    agent.do("git switch -c topic", "edit api/a.py", COMMIT)
    assert "CHANGELOG.md" in agent.ask("git push origin topic").denial
    agent.do(f"changelog && {COMMIT}", "git push -u origin topic")
    for each in (agent, Agent(repo)):
        each.do("edit api/a.py", COMMIT, "git push")
    # With the same message, in the same second, it would be the very commit that was pushed.
    agent.do(f"git switch -c next {default}", "edit api/a.py", "git commit -am next")
    assert "CHANGELOG.md" in agent.ask("git push origin next").denial


@pytest.mark.parametrize("before", ["commit", "push"])
def test_only_a_required_file_that_is_left_counts(agent, repo, before):
    strict(repo, "log", ["api"], require_change="changes/*.md", before=before)
    gate = "git add -A && git commit -m x && git push"
    agent.do("edit api/a.py", "edit changes/1.md", "edit changes/2.md", "rm changes/2.md")
    assert not agent.ask(gate).denial
    assert agent.ask(f"rm -r changes && {gate}").denial
    agent.do("rm -r changes")
    assert agent.ask(gate).denial


def test_deleting_another_file_keeps_the_required_change(agent, repo):
    strict(repo, "log", ["api"], require_change="*.md", before="stop")
    agent.do("edit README.md", "git add -A && git commit -m x", "rm -r pkg", "edit api/a.py")
    assert not agent.session.send("Stop").hold


def test_any_entry_of_a_list_meets_it(agent, repo):
    strict(repo, "lint", [], require_command=["(?i)VET", "gofmt .* && lint"])
    agent.do("edit a.go", "lint")
    assert agent.ask(COMMIT).denial
    assert not agent.ask(f"go vet && {COMMIT}").denial
    assert not agent.ask(f"gofmt -w a.go && lint && {COMMIT}").denial


def test_a_turn_is_held_once_and_then_the_person_is_told(agent, repo):
    require_lint(repo, before="stop")
    stop = agent.session.send
    assert not stop("Stop").hold
    agent.do("edit a.go", COMMIT)
    assert not stop("Stop", agent_id="child").hold
    assert "Run `lint`" in stop("Stop").hold
    agent.do("edit a.go")
    second = stop("Stop")
    assert not second.hold and "still due" in second.notice and "Run `lint`" in second.notice
    agent.session.submit("What does it do?")
    assert stop("Stop") == stop("Stop") and not stop("Stop").notice
    agent.do("edit a.go")
    assert stop("Stop").hold
    agent.do("lint")
    assert not stop("Stop", stop_hook_active=True).notice


def test_an_advisory_rule_holds_no_turn(agent, repo):
    require_lint(repo, before="stop", enforcement="advisory")
    agent.do("edit a.go")
    answer = agent.session.send("Stop")
    assert not answer.hold and "still due" in answer.notice


def test_a_commit_can_itself_be_required(agent, repo):
    strict(repo, "commit", [], require_command="git commit", before="stop")
    agent.do("edit a.go", COMMIT)
    assert not agent.session.send("Stop").hold


def test_a_background_run_counts_until_its_failure_is_reported(agent, repo):
    require_lint(repo)
    agent.do("edit a.go")
    agent.session.shell("lint", tool_response={"stdout": "", "backgroundTaskId": "b1"})
    note = "<task-notification>\n<task-id>{}</task-id>\n<status>failed</status>"
    agent.session.submit(note.format("another"))
    assert not agent.ask(COMMIT).denial
    agent.session.submit(note.format("b1"))
    assert agent.ask(COMMIT).denial


def test_a_failed_edit_makes_nothing_due(agent, repo):
    require_lint(repo)
    edit = {"file_path": "a.go", "old_string": "x", "new_string": "y"}
    agent.session.send("PostToolUseFailure", tool_name="Edit", tool_input=edit, error="No match")
    assert not agent.ask(COMMIT).denial


def test_an_mcp_tool_edits_and_runs(agent, repo):
    require_lint(repo)
    agent.session.before("mcp__fs__write_file", {"path": "a.go", "content": "2"})
    assert agent.ask(COMMIT).denial
    agent.session.before("mcp__box__run_command", {"command": "lint"})
    assert not agent.ask(COMMIT).denial


@pytest.mark.parametrize("damage", [b"", b"[1", b'{"checkouts": {"/": {"x": {"edits": 1}}}}'])
def test_a_damaged_record_denies_nothing_and_recovers(agent, repo, damage):
    require_lint(repo)
    agent.do("edit a.go")
    next(repo.sandbox.state.glob("sessions/*/due")).write_bytes(damage)
    assert not agent.ask(COMMIT).denial
    agent.do("edit a.go")
    assert agent.ask(COMMIT).denial


def test_the_record_holds_no_command(agent, repo):
    require_lint(repo)
    agent.do("edit a.go", "lint --token SECRET")
    assert b"SECRET" not in next(repo.sandbox.state.glob("sessions/*/due")).read_bytes()


def test_a_pattern_that_runs_out_of_time_denies_nothing(agent, repo):
    strict(repo, "slow", [], require_command="(a|aa)+$")
    assert "took too long" in agent.do("edit a.go", f"lint {'a' * 100}!").notice
    assert not agent.ask(COMMIT).denial


def test_both_are_told_of_commits_past_the_limit(agent, repo):
    require_lint(repo)
    late_edit = f"echo 2 >> a.go; {COMMIT}"
    assert agent.ask(f"{COMMIT}; " * 19 + late_edit).denial
    answer = agent.ask(f"{COMMIT}; " * 20 + late_edit)
    assert not answer.denial and "first 20" in answer.notice and "first 20" in answer.context


def test_a_faulty_constraint_is_reported_and_the_others_hold(agent, repo):
    constraints = [
        {"require_command": "vet", "before": "lunch"},
        {"freeze_path": "db", "before": "push"},
        {"require_command": "lint"},
    ]
    repo.know("rules/checks", "Text.", enforcement="strict", constraints=constraints)
    problems = repo.pathrule("check", check=False).stdout
    assert "`before` cannot be `lunch`" in problems and "freeze_path takes no `before`" in problems
    agent.do("edit a.go")
    answer = agent.ask(COMMIT)
    assert "`lint`" in answer.denial and "not enforced in full" in answer.notice


def test_the_person_is_told_of_a_hook_that_is_not_registered(agent, repo):
    require_lint(repo, before="stop")
    assert "install" not in agent.do("edit a.go").notice
    file = repo.sandbox.hook_files["claude-code"]
    settings = json.loads(file.read_bytes())
    del settings["hooks"]["Stop"]
    file.write_text(json.dumps(settings))
    notice = Agent(repo).do("edit a.go").notice
    assert "the Stop hook" in notice and "`pathrule install`" in notice


def test_it_works_without_git(repo):
    strict(repo, "log", ["api"], require_change="CHANGELOG.md", before="stop")
    (repo.root / ".git").rename(repo.root / "../was-git")
    agent = Agent(repo)
    agent.do("edit api/a.py")
    assert "CHANGELOG.md" in agent.session.send("Stop").hold


@pytest.mark.parametrize(
    ("run", "counts"),
    [
        ("make fmt lint test", True),
        ("make -n fmt lint", False),
        (".venv/bin/python3 -m pytest -q", True),
        ("python -m pytest --version", False),
        ("python -m pip install pytest", False),
    ],
)
def test_a_later_target_or_a_module_is_a_run(agent, repo, run, counts):
    strict(repo, "lint", [], require_command=["^make lint", "^pytest"])
    agent.do("edit a.go")
    assert bool(agent.ask(f"{run} && {COMMIT}").denial) != counts


def test_a_denial_says_that_the_calls_own_edit_came_after_the_run(agent, repo):
    require_lint(repo)
    assert "must come after" in agent.ask(f"lint && echo 2 >> a.go && {COMMIT}").denial


def test_what_the_person_has_committed_is_no_longer_due(agent, repo):
    require_lint(repo)
    strict(repo, "log", ["api"], require_change="CHANGELOG.md")
    agent.do("edit a.go", "edit api/a.py")
    repo.commit()
    agent.do("edit README.md")
    assert not agent.ask(COMMIT).denial
    assert agent.ask(f"echo 2 >> a.go && {COMMIT}").denial
    agent.do("edit a.go")
    assert agent.ask(COMMIT).denial


def test_a_denial_in_another_worktree_names_it(agent, repo):
    require_lint(repo)
    repo.commit()
    repo.git("worktree", "add", "-q", "trees/topic")
    agent.do("edit trees/topic/a.go", "lint")
    assert f"in {repo.root}/trees/topic, " in agent.ask("git -C trees/topic commit -am x").denial


def test_a_commit_asks_git_one_question(agent, repo):
    strict(repo, "log", ["api"], require_change="CHANGELOG.md")
    strict(repo, "finished", ["api"], forbid_message="WIP")
    agent.do("edit api/a.py")
    log, spy = repo.sandbox.folder / "git.log", repo.sandbox.folder / "bin/git"
    spy.write_text(f'#!/bin/sh\necho "$*" >> {log}\nexec {shutil.which("git")} "$@"\n')
    spy.chmod(0o755)
    agent.session.env["PATH"] = f"{spy.parent}:{repo.sandbox.env['PATH']}"
    assert agent.ask(COMMIT).denial
    assert len(log.read_text().splitlines()) == 1


def test_a_denial_names_the_required_change_that_is_not_staged(agent, repo):
    strict(repo, "log", ["api"], require_change="changes/*.md")
    agent.do("edit api/a.py", "edit changes/1.md", "git add api")
    for commit in ("git commit -m x", COMMIT):
        assert "changes/1.md has changed, but" in agent.ask(commit).denial
    assert not agent.ask("git add changes && git commit -m x").denial
    assert not agent.ask("echo 2 > changes/2.md && git add changes/2.md && git commit -m x").denial
    agent.do("git add changes")
    assert not agent.ask("git commit -m x").denial
