"""Tools that we know only by their names and arguments."""

import pytest

FLOAT, GENERATED = "x = float(y)", "api/gen/a.py"
HUNK = f"@@ -0,0 +1 @@\n+{FLOAT}\n"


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
        ("run_command", {"command": "db", "args": ["reset"]}, True),
        ("shell_execute", {"command": ["db", "reset"]}, True),
        ("shell_execute", {"command": ["sh", "-c", "echo 'a'; db reset"]}, True),
        ("execute", {"command": "db reset"}, True),
        ("run", {"command": "db reset"}, True),
        ("run_editor", {"command": "create", "path": "api/a.py", "file_text": FLOAT}, True),
        ("apply_patch", {"patch": f"--- a/api/a.py\n+++ b/api/a.py\n{HUNK}"}, True),
        ("apply_diff", {"path": "api/a.py", "diff": HUNK}, True),
        (
            "edit_text_file_contents",
            {"files": [{"file_path": "api/cart.py", "patches": [{"contents": FLOAT}]}]},
            True,
        ),
        ("frobnicate", {"path": "api/a.py", "content": FLOAT}, True),
        ("scan", {"path": "api/a.py", "content": FLOAT}, False),
        ("create_gist", {"filename": "api/a.py", "content": FLOAT}, False),
        ("upload_file", {"filename": "api/a.py", "content": FLOAT}, False),
        ("share", {"filename": "api/a.py", "content": FLOAT, "channel": "dev"}, False),
        ("run_command", {"command": "echo", "args": ["it's; db reset"]}, False),
        ("explain", {"diff": f"--- a/api/a.py\n+++ b/api/a.py\n{HUNK}"}, False),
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


@pytest.mark.parametrize(
    ("uri", "is_denied"),
    [("file://{}/api/a.py", True), ("file://{}/%61pi/a.py", True), ("s3://{}/api/a.py", False)],
)
def test_a_file_may_be_named_by_its_uri(guarded, answer_to, uri, is_denied):
    given = {"uri": uri.format(guarded.root), "content": FLOAT}
    assert bool(answer_to("mcp__fs__write_file", given).denial) == is_denied
