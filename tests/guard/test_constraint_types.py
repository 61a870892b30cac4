"""The types of constraint in commands, proposals, libraries and diffs."""

import json

import pytest

from tests.guard.agent import Agent, furnish, strict

# A pattern of each type, and steps of which it denies the last.
CASES = {
    "require_command": ("lint", ["edit a.go", "git commit -am x"]),
    "require_change": ("CHANGELOG.md", ["edit a.go", "git commit -am x"]),
    "freeze_path": ("db/*.sql", ["edit db/1.sql"]),
    "forbid_message": ("WIP", ["git commit -m WIP"]),
}


def is_denied(repo, name):
    agent, (*earlier, last) = Agent(repo), CASES[name][1]
    for step in earlier:
        agent.do(step)
    return bool(agent.ask(last).denial)


def check(repo, *options):
    repo.git("add", "-A")
    done = repo.pathrule("check", *options, "--json", check=False)
    problems = json.loads(done.stdout)
    assert done.returncode == bool(problems)
    return [problem["file"] for problem in problems]


@pytest.mark.parametrize("name", CASES)
def test_add_writes_it_and_explain_lists_it(repo, name):
    option, pattern = f"--{name.replace('_', '-')}", CASES[name][0]
    furnish(repo).pathrule("add", "rule", "Checked", "-b", "Text.", "--strict", option, pattern)
    assert is_denied(repo, name)
    assert name in repo.pathrule("explain", "tidy up").stdout
    (listed,) = json.loads(repo.pathrule("explain", "tidy up", "--json").stdout)["constraints"]
    assert (listed["item"], listed["type"], listed["pattern"]) == ("rule/checked", name, pattern)


@pytest.mark.parametrize("name", CASES)
def test_an_agents_proposal_waits_for_review(repo, name):
    furnish(repo).know("rules/checked", "Text.", title="Checked", enforcement="strict")
    constraints = [{name: CASES[name][0]}]
    repo.mcp("pathrule_write", kind="rule", name="checked", constraints=constraints)
    assert not is_denied(repo, name)
    assert f"{name}: " in repo.pathrule("review", stdin="a\n").stdout
    assert is_denied(repo, name)


@pytest.mark.parametrize("name", CASES)
def test_a_library_brings_it(repo, name):
    acme = repo.sandbox.repo("acme")
    strict(acme, "checked", [], **{name: CASES[name][0]})
    acme.commit()
    furnish(repo).pathrule("library", "add", "acme", acme.root)
    assert is_denied(repo, name)


def test_before_is_written_and_checked(project):
    add = ("add", "rule", "Lint", "-b", "Text.", "--before", "push")
    assert "--require-command" in project.pathrule(*add, "--forbid-text", "x", check=False).stderr
    project.pathrule(*add, "--require-command", "lint")
    assert "before: push" in project.read(".pathrule/rules/lint.md")
    change = {"kind": "rule", "name": "lint"}
    wrong, right = ([{"require_command": "lint", "before": when}] for when in ("noon", "stop"))
    assert "commit, push, stop" in project.mcp("pathrule_write", **change, constraints=wrong)
    project.mcp("pathrule_write", **change, constraints=right)
    project.pathrule("approve", "lint")
    assert "before `git push`" in (text := project.pathrule("read", "lint").stdout)
    assert "before the turn ends" in text


def test_a_diff_may_add_a_frozen_file_but_not_change_one(project):
    strict(project, "frozen", [], freeze_path="db")
    furnish(project).git("switch", "-qc", "topic")
    project.write("db/2.sql", "new\n")
    assert check(project, "--staged") == []
    project.commit()
    project.write("db/2.sql", "newer\n")
    assert check(project, "--staged") == ["db/2.sql"] and check(project, "--diff", "main") == []
    project.git("mv", "db/1.sql", "db/3.sql")
    assert check(project, "--diff", "main") == ["db/1.sql"]


def test_a_diff_needs_the_required_change(project):
    strict(project, "log", ["api"], require_change="CHANGELOG.md, changes/*.md")
    strict(project, "lint", [], require_command="lint")
    furnish(project).git("switch", "-qc", "topic")
    project.write("api/a.py", "2\n")
    assert check(project, "--staged") == ["api/a.py"]
    project.commit()
    assert check(project, "--diff", "main") == ["api/a.py"]
    project.git("rm", "-q", "CHANGELOG.md")
    assert check(project, "--diff", "main") == ["api/a.py"]
    project.write("changes/1.md", "Changed.\n")
    assert check(project, "--diff", "main") == []


def test_a_diff_names_each_commit_with_a_forbidden_message(project):
    strict(project, "finished", [], forbid_message="^WIP")
    strict(project, "ticket", ["api"], forbid_message=r"\A(?!API-\d).+")
    furnish(project).git("switch", "-qc", "topic")
    names = []
    for path, message in [("a.go", "Fix\n\nWIP"), ("", "Empty"), ("api/a.py", "Fix"), ("", "WIP")]:
        if path:
            project.write(path, "2\n")
        project.git("commit", "-qam", message, "--allow-empty")
        names.append(project.git("rev-parse", "--short", "HEAD").strip())
    assert set(check(project, "--diff", "main")) == {names[0], names[2], names[3]}
    assert check(project, "--staged") == []


def test_a_scoped_message_rule_follows_the_commits_files(repo):
    strict(repo, "ticket", ["api"], forbid_message=r"\A(?!API-\d).+")
    agent = Agent(furnish(repo))
    agent.do("edit api/a.py", "edit a.go")
    assert not agent.ask("git add a.go && git commit -m Fix").denial
    assert not agent.ask("git commit -am 'API-7 Fix' -m More").denial
    assert not agent.ask("git add api; git commit -m API-7; git commit -m Fix a.go").denial
    assert not agent.ask('git commit -am "$(ticket) Fix" -m More').denial
    for denied in ("git commit -am Fix", "git add . && git commit -m Fix", "git commit api -m Fix"):
        assert agent.ask(denied).denial


def test_nothing_is_frozen_before_the_first_commit(repo):
    strict(repo, "frozen", [], freeze_path="db")
    repo.write("db/1.sql")
    answer = Agent(repo).ask("edit db/1.sql")
    assert not answer.denial and not answer.notice


@pytest.mark.parametrize("name", ["freeze_path", "forbid_path"])
def test_only_a_files_own_text_from_head_restores_it(repo, name):
    strict(repo, "frozen", [], **{name: "db"})
    agent = Agent(furnish(repo))
    for allowed in (
        "cd db && git show HEAD:db/1.sql > 1.sql",
        "git -C db --no-pager show @:./1.sql >| db/1.sql 2> /dev/null",
        "git cat-file -p HEAD:db/1.sql > db/1.sql",
    ):
        assert not agent.ask(allowed).denial, allowed
    for denied in (
        "git show HEAD:a.go > db/1.sql",
        "git show HEAD:db/1.sql >> db/1.sql",
        "git show HEAD:db/1.sql 2> db/1.sql",
        "git show HEAD:db/1.sql > db/1.sql; > db/1.sql",
        "git -C ../other show HEAD:db/1.sql > db/1.sql",
        "{ date; git show HEAD:db/1.sql; } > db/1.sql",
    ):
        assert agent.ask(denied).denial, denied


def test_other_constraints_hold_when_git_fails(repo):
    strict(repo, "frozen", [], freeze_path="db")
    strict(repo, "text", [], forbid_text="more")
    furnish(repo).write(".git/config", "[broken")
    answer = Agent(repo).ask("edit db/1.sql")
    assert "rule/text" in answer.denial and "need git were not checked" in answer.notice


def test_a_demanded_prefix_concerns_only_the_subject_or_title(repo):
    strict(repo, "prefix", [], forbid_message=r"\A(?!feat|fix).+")
    agent = Agent(furnish(repo))
    for allowed in (
        "gh pr create --body '## Summary' --title 'feat: Add'",
        "gh pr edit 7 --body-file README.md",
        "glab mr create -t 'fix: Round' -d Summary",
        "git commit --squash HEAD -m Note",
        "git commit --amend --no-edit --trailer 'Refs: 7'",
    ):
        assert not agent.ask(allowed).denial, allowed
    assert "`Add`" in agent.ask("gh pr create --body 'feat: Add' --title Add").denial
