"""Sessions that start in a submodule or a worktree with no knowledge of its own."""

import pytest

from tests.sandbox import Repo

NO_FLOATS = {"enforcement": "strict", "constraints": [{"forbid_text": r"float\("}]}


def write_float(session, file):
    return session.before("Bash", {"command": f"echo 'float(y)' > {file}"}).denial


@pytest.fixture
def submodule(repo):
    source = Repo(repo.sandbox, repo.sandbox.folder / "pay")
    source.write("src/tax.py")
    source.git("init", "-q")
    source.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", source.root, "libs/pay")
    repo.know("rules/all", "OUTER")
    repo.know("rules/cents", "CENTS", paths=["libs/pay/src"], **NO_FLOATS)
    repo.know("rules/top", "TOP_SRC", paths=["src"])
    return Repo(repo.sandbox, repo.root / "libs/pay")


def test_a_submodule_gets_the_superprojects_knowledge_at_its_path(submodule, client):
    session = submodule.session(client)
    assert "OUTER" in session.start()
    block = session.shell("cat src/tax.py")
    assert "CENTS" in block and "TOP_SRC" not in block
    assert "rule/cents" in write_float(session, "src/tax.py")
    assert "CENTS" in submodule.mcp("pathrule_get_context", paths=["src/tax.py"])
    assert "CENTS" in submodule.pathrule("read", "cents").stdout


def test_a_submodule_can_start_a_workspace_of_its_own(submodule):
    refused = submodule.pathrule("check", "--staged", check=False)
    assert refused.returncode == 1 and "is a submodule" in refused.stderr
    submodule.pathrule("init")
    submodule.know("rules/own", "INNER")
    block = submodule.session().start()
    assert "INNER" in block and "OUTER" not in block


@pytest.fixture
def worktree(sandbox):
    """Of a repo whose knowledge git does not know of."""
    main = Repo(sandbox, sandbox.folder / "main")
    main.write("api/AGENTS.md", "MAIN_FILE\n")
    main.git("init", "-q")
    main.commit()
    main.pathrule("init", "--local")
    main.know("rules/cents", "CENTS", paths=["api"], **NO_FLOATS)
    main.git("worktree", "add", "-q", ".claude/worktrees/one")
    tree = Repo(sandbox, main.root / ".claude/worktrees/one")
    tree.write("api/AGENTS.md", "BRANCH_FILE\n")
    return main, tree


@pytest.mark.parametrize("starts_in_it", [True, False])
def test_a_worktree_borrows_the_main_checkouts_knowledge(worktree, starts_in_it):
    main, tree = worktree
    session = (tree if starts_in_it else main).session("codex")
    session.start()
    block = session.shell(f"cat {tree.root}/api/x.py")
    assert "CENTS" in block and "BRANCH_FILE" in block and "MAIN_FILE" not in block
    assert "rule/cents" in write_float(session, f"{tree.root}/api/x.py")
    for home in (main.root, tree.root):
        assert "only a person" in write_float(session, f"{home}/.pathrule/rules/new.md")
    assert "only a person" in write_float(session, f"{tree.root}/.pathrule/memories/new.md")


def test_commands_in_a_borrowing_worktree_use_the_main_checkouts_files(worktree):
    main, tree = worktree
    assert "Proposed" in tree.mcp("pathrule_write", kind="rule", title="Tabs", body="Use tabs.")
    tree.pathrule("approve", "tabs")
    assert "Use tabs." in main.read(".pathrule/rules/tabs.md")
    assert "Use tabs." in tree.pathrule("read", "tabs").stdout
    assert "Run it there" in tree.pathrule("import", check=False).stderr
    assert not (tree.root / ".pathrule").exists()
    tree.write("api/x.py", "float(y)\n")
    tree.git("add", "api/x.py")
    assert "rule/cents" in tree.pathrule("check", "--staged", check=False).stdout
    main.know("rules/cents", "CENTS", pahts=["api"], **NO_FLOATS)
    answer = tree.session().before("Bash", {"command": "echo 'float(y)' > api/x.py"})
    assert "not enforced" in answer.notice


def test_a_worktree_that_gains_its_own_knowledge_stops_borrowing(worktree):
    main, tree = worktree
    for number in range(90):
        main.know(f"memories/m{number}", f"Fact {number}.")
    session = tree.session()
    assert "CENTS" in session.prompt("fix api/x.py")
    tree.pathrule("init")
    tree.know("rules/own", "OWN_RULE")
    block = session.prompt("go on")
    assert "OWN_RULE" in block and "No longer applies" in block


def test_an_agent_cannot_end_the_borrowing_with_an_empty_workspace(worktree, submodule):
    main, tree = worktree
    for borrower in (tree, submodule):
        session = borrower.session()
        for command in ("mkdir -p .pathrule/rules", "pathrule init", "pathrule init --local"):
            assert "of its own" in session.before("Bash", {"command": command}).denial, command
    session = main.session()
    for command, is_denied in {
        "mkdir -p api/.pathrule/rules": True,
        "cd .claude/worktrees/one && pathrule init": True,
        "mkdir -p .pathrule/memories/api docs/pathrule": False,
        "pathrule init": False,
        "cd .. && mkdir -p other/.pathrule && pathrule init": False,
    }.items():
        assert bool(session.before("Bash", {"command": command}).denial) == is_denied, command
