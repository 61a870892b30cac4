"""What hooks cost with three libraries of 300 items, beside the same 900 as a workspace's own.

python -m tests.benchmarks.libraries [FOLDER_WITH_THE_TIKTOKEN_VOCABULARY]

The method is that of `tests.benchmarks.speed`.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.speed import delivering, measure, silent
from tests.benchmarks.workspaces import fill
from tests.sandbox import Sandbox

LIBRARIES, ITEMS_EACH = 3, 300
_TOUCH = {"tool_name": "Bash", "tool_input": {"command": "cat src/area0/part0/main.py"}}
_EDIT = {"tool_name": "Write", "tool_input": {"file_path": "src/a.py", "content": "x"}}


def lent_to_another(own):
    """A workspace that has the same items, dealt out among libraries."""
    borrower, home = own.sandbox.repo("borrower"), own.root / ".pathrule"
    shutil.copytree(own.root / "src", borrower.root / "src")
    for number in range(LIBRARIES):
        library = own.sandbox.repo(f"library-{number}")
        for file in sorted(home.rglob("*.md"))[number::LIBRARIES]:
            library.write(file.relative_to(own.root), file.read_bytes())
        library.commit()
        borrower.pathrule("library", "add", library.root.name, library.root)
    return borrower


def main():
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(scratch).install(Path(sys.argv[1]).resolve() if sys.argv[1:] else None)
        own = sandbox.repo("own")
        prompt, cases = fill(own, LIBRARIES * ITEMS_EACH), {}
        for name, repo in {"own items": own, "libraries": lent_to_another(own)}.items():
            repo.pathrule("context")
            session = repo.session()
            cases[f"prompt that delivers, {name}"] = delivering(repo, prompt)
            cases[f"tool event with nothing new, {name}"] = silent(session, "PostToolUse", **_TOUCH)
            cases[f"PreToolUse, {name}"] = silent(session, "PreToolUse", **_EDIT)
        measure(sandbox, dict(sorted(cases.items())))


if __name__ == "__main__":
    main()
