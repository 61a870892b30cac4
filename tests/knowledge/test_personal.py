import json

from tests.server.remote import remote_server

READ, CONTEXT = "pathrule_read_memory", "pathrule_get_context"
MARK = "(personal: the team's come first)"


def add(sandbox, kind, title, body, *options):
    sandbox.pathrule("add", kind, title, "--personal", "--body", body, *options)


def test_your_items_arrive_in_every_workspace_marked_and_after_the_teams(repo):
    add(repo.sandbox, "rule", "Refund approval window", "MINE", "--priority", "high")
    add(repo.sandbox, "memory", "Refund approval window", "MY_MEMORY")
    repo.know("rules/refund-approval-window", "THEIRS", title="Other words")
    block = repo.session().prompt("refund approval window")
    assert f"THEIRS\n\n## Refund approval window {MARK}\nMINE" in block
    assert f"{MARK}\nMY_MEMORY" in block
    assert "THEIRS" in repo.mcp(READ, name="refund-approval-window")
    assert "MINE" in repo.mcp(READ, name="rule/personal/refund-approval-window")
    assert "MINE" in repo.sandbox.repo("other").session().start()


def test_they_are_never_compiled_or_served_remotely(project):
    project.know("rules/team", "THEIRS")
    for kind in ("rule", "memory", "correction", "skill"):
        add(project.sandbox, kind, f"Secret {kind}", "MINE")
    project.pathrule("compile", "--client", "codex", "--full")
    assert "MINE" in project.mcp(READ, name="secret-skill")
    with remote_server(project) as server:
        answers = [server.call(CONTEXT, user_intent="secret memory"), project.read("AGENTS.md")]
        reads = [server.call(READ, name=name) for name in ("rule/personal/secret-rule", "secret")]
    assert all("THEIRS" in text and "Secret" not in text for text in answers)
    assert all(text.startswith("ERROR") and "Did you mean" not in text for text in reads)


def test_a_strict_one_stops_your_agent_but_no_diff(repo):
    add(repo.sandbox, "rule", "No prints", "Log.", "--strict", "--forbid-text", r"print\(")
    session, call = repo.session(), {"file_path": "a.py", "content": "print(1)"}
    assert "rule/personal/no-prints" in session.before("Write", call).denial
    file = repo.sandbox.config / "rules/no-prints.md"
    for path in (file, repo.sandbox.config / "memories/new.md"):
        assert session.before("Write", {"file_path": str(path), "content": "x"}).denial
    repo.write("a.py", "print(1)")
    repo.git("add", "a.py")
    assert repo.pathrule("check", "--staged").stdout == "No problems.\n"
    file.write_text(file.read_text().replace(r"\(", "("))
    assert "not enforced" in session.before("Write", call).notice
    assert repo.pathrule("check", "--staged").stdout == "No problems.\n"


def test_no_name_is_shared_with_the_team(project):
    add(project.sandbox, "memory", "Style", "MINE")
    assert "Saved memory/style " in project.mcp(
        "pathrule_write", kind="memory", title="Style", body="A"
    )
    project.know("memories/personal/style", "THEIRS")
    rows = json.loads(project.pathrule("list", "--json").stdout)
    assert len({row["name"] for row in rows}) == 3
    assert "THEIRS" in project.pathrule("read", "personal/style").stdout
    project.sandbox.pathrule("archive", "style")
    assert "archived" in (project.sandbox.config / "memories/style.md").read_text()
    refused = project.pathrule("add", "pattern", "A", "-b", "B", "--personal", check=False)
    assert "cannot be personal" in refused.stderr
