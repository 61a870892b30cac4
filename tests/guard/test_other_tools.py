"""Tools that we know only by their names and arguments."""

import pytest

FLOAT, GENERATED = "x = float(y)", "api/gen/a.py"


@pytest.mark.parametrize(
    ("name", "given", "is_denied"),
    [
        ("create_new_file", {"pathInProject": "api/a.py", "text": FLOAT}, True),
        ("replace_symbol_body", {"relative_path": "api/cart.py", "body": FLOAT}, True),
        (
            "edit_block",
            {"file_path": "api/cart.py", "old_string": "int", "new_string": "float"},
            True,
        ),
        ("editor", {"command": "create", "path": "api/a.py", "file_text": FLOAT}, True),
        ("writeFiles", {"files": [{"path": "api/a.py", "content": FLOAT}]}, True),
        ("move_file", {"source": GENERATED, "destination": "a.py"}, True),
        ("copy_file", {"source": "scratch/loose.py", "destination": "api/a.py"}, True),
        ("delete_files", {"paths": ["docs/a.md", GENERATED]}, True),
        ("write_file", {"path": ".pathrule/rules/a.md", "content": ""}, True),
        ("execute_command", {"command": "rm gen/a.py", "cwd": "api"}, True),
        ("editor", {"command": "view", "path": GENERATED}, False),
        ("search_in_file", {"path": "api/cart.py", "text": FLOAT}, False),
        ("copy_file", {"source": GENERATED, "destination": "a.py"}, False),
        ("edit_file", {"path": GENERATED, "edits": [{"newText": "x"}], "dryRun": True}, False),
        (
            "edit_file",
            {"path": "api/old/legacy.py", "old_str": FLOAT, "new_str": f"{FLOAT}+1"},
            False,
        ),
        ("add_review_comment", {"path": "api/cart.py", "body": FLOAT}, False),
        ("create_or_update_file", {"repo": "other", "path": GENERATED, "content": ""}, False),
        ("pathrule_write", {"path": "api/cart.py", "content": FLOAT, "files": [GENERATED]}, False),
        ("write_file", {"path": 5, "edits": [None, {"path": []}], "content": {}}, False),
    ],
)
def test_a_tool_is_an_edit_when_its_arguments_say_so(
    guarded, answer_to, client, name, given, is_denied
):
    answer = answer_to(f"mcp__server__{name}", given, client)
    assert bool(answer.denial) == is_denied and not answer.notice


def test_a_later_edit_is_judged_on_what_the_earlier_left(guarded, answer_to):
    edits = [{"oldText": "int", "newText": "whole"}, {"oldText": "whole", "newText": "float"}]
    assert answer_to("mcp__fs__edit_file", {"path": "api/cart.py", "edits": edits}).denial
