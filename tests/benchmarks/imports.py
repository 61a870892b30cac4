"""Whether real Cursor and Copilot files import with their scope and all of their text.

python -m tests.benchmarks.imports DATA_FOLDER
"""

import json
import re
import sys
import tempfile
from pathlib import Path

from tests.sandbox import Sandbox

PLACES = {"*.mdc": ".cursor/rules", "*.instructions.md": ".github/instructions"}


def expected(text):
    """The globs and the body, read without any of the product's code."""
    header, body = re.fullmatch(r"(?s)(?:---\n(.*?\n)---\n?)?(.*)", text).groups("")
    found = re.search(r"(?m)^(?:globs|applyTo):(.*)", header)
    written = "" if not found or "alwaysApply: true" in header else found[1]
    return set(re.findall(r"""(?:\{[^}]*\}|[^\s,'"\[\]])+""", written)), body


def main():
    data = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        repo = Sandbox(scratch).install(data / "tiktoken").repo()
        sources = {
            f"{folder}/{file.name}": file.read_text("utf-8-sig")
            for pattern, folder in PLACES.items()
            for file in (data / "rule-files").rglob(pattern)
        }
        for path, text in sources.items():
            repo.write(path, text)
        repo.pathrule("import")
        written = json.loads(repo.read(".pathrule/imports.json"))["sources"]
        items = {item["file"]: item for item in json.loads(repo.pathrule("list", "--json").stdout)}
        same_scope = same_text = 0
        for path, text in sources.items():
            globs, body = expected(text)
            if path.startswith(".github"):  # to Copilot, a bare name matches at any depth
                globs = {glob if re.search("[*/]", glob) else f"**/{glob}" for glob in globs}
            files = written[path]["files"]
            same_scope += all(set(items[file]["paths"]) == globs for file in files)
            bodies = [repo.read(file).split("\n---\n", 1)[1] for file in files]
            same_text += " ".join(bodies).split() == body.split()
        too_large = repo.pathrule("check").stdout.count("too large")
    print(
        f"{len(sources)} files became {len(items)} items: {same_scope} kept their scope, "
        f"{same_text} kept all their text, {too_large} items are too large for a block"
    )


if __name__ == "__main__":
    main()
