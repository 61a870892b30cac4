"""What is live when, where a hook does not look at every file."""

import time

import pytest

REFUNDS = "refund approval window"


def stocked(repo, memories, rules=0):
    for number in range(memories):
        repo.know(f"memories/m{number}", f"word{number}")
    for number in range(rules):
        repo.know(f"rules/r{number}", f"word{number}", paths=["elsewhere"])
    repo.know("rules/far", "FAR", paths=["elsewhere"])
    repo.know("memories/wanted", "OLD_TEXT", title=REFUNDS, paths=["api"])
    repo.write("api/a.py")
    repo.pathrule("context")
    time.sleep(0.03)  # a folder that has only just changed is always looked at in full
    repo.session().start()
    assert list(repo.sandbox.cache.glob("indexes/*.stamps"))
    return repo


def test_among_many_rules_those_for_a_path_are_current_and_the_rest_by_the_next_prompt(repo):
    repo.know("rules/near", "OLD_NEAR", paths=["api"])
    session = stocked(repo, 0, 1100).session()
    edit = {"file_path": "api/a.py", "old_string": "a", "new_string": "eval"}
    ban = {"enforcement": "strict", "constraints": [{"forbid_text": "eval"}]}
    assert "OLD_NEAR" in session.shell("cat api/a.py") and not session.before("Edit", edit).denial
    repo.know("rules/near", "NEW_NEAR", paths=["api"])
    assert "NEW_NEAR" in session.shell("cat api/a.py") and not session.before("Edit", edit).denial
    repo.know("rules/near", "No.", paths=["api"], **ban)
    assert session.before("Edit", edit).denial
    repo.know("rules/near", "Yes.", paths=["api"])
    repo.pathrule("context")
    assert not session.before("Edit", edit).denial
    repo.know("rules/added", "ADDED", paths=["api"])
    assert "ADDED" in session.shell("cat api/a.py")
    repo.know("rules/r7", "MOVED", paths=["api"])
    assert "MOVED" in session.prompt("go on with api/a.py")


@pytest.mark.parametrize("rules", [0, 950])
def test_any_edit_to_a_rule_is_in_force_at_the_next_tool_call(repo, rules):
    session = stocked(repo, 100, rules).session()
    edit = {"file_path": "api/a.py", "old_string": "a", "new_string": "eval"}
    for name in ("far", "r0", "r900", "new"):
        assert not session.before("Edit", edit).denial
        ban = {"enforcement": "strict", "constraints": [{"forbid_text": "eval"}]}
        repo.know(f"rules/{name}", "No.", paths=["api"], **ban)
        assert session.before("Edit", edit).denial
        session.shell("cat api/a.py")
        repo.know(f"rules/{name}", "Far again.", paths=["elsewhere"])
        session.shell("cat api/a.py")
        repo.know(f"rules/{name}", f"NEAR_{name}", paths=["api"])
        assert f"NEAR_{name}" in session.shell("cat api/a.py")


def test_a_tool_call_never_serves_a_changed_or_deleted_memory(repo):
    stocked(repo, 100)
    file = repo.know("memories/wanted", "NEW_TEXT", title=REFUNDS, paths=["api"])
    block = repo.session().shell("cat api/a.py")
    assert "NEW_TEXT" in block and "OLD_TEXT" not in block
    file.unlink()
    assert "_TEXT" not in repo.session().shell("cat api/a.py")


def test_an_edit_and_the_config_are_live_at_the_next_prompt(repo):
    stocked(repo, 100)
    repo.know("memories/m7", "EDITED", title="Coupon stacking order")
    assert "EDITED" in repo.session().submit("coupon stacking order")
    repo.configure("enabled = true")
    time.sleep(0.03)
    assert repo.session().shell("cat api/a.py")
    repo.configure("enabled = false")
    assert not repo.session().shell("cat api/a.py")


def test_past_two_thousand_an_edit_is_live_one_prompt_later_and_nothing_is_stale(repo):
    stocked(repo, 2200)
    repo.know("memories/m7", "EDITED", title="Coupon stacking order")
    repo.session().submit("hello")
    assert "EDITED" in repo.session().submit("coupon stacking order")
    repo.know("memories/wanted", "NEW_TEXT", title=REFUNDS, paths=["api"])
    assert "NEW_TEXT" in repo.session().submit(REFUNDS)
    repo.know("memories/added", "ADDED", title="Webhook retry schedule")
    assert "ADDED" in repo.session().submit("webhook retry schedule")


@pytest.mark.parametrize("data", [b"", b"\0\0\0\x05junk!", b"\xff" * 64])
def test_damaged_stamps_only_mean_a_full_look(repo, data):
    stocked(repo, 100)
    (stamps,) = repo.sandbox.cache.glob("indexes/*.stamps")
    stamps.write_bytes(data)
    assert "OLD_TEXT" in repo.session().submit(REFUNDS)
