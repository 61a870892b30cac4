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
