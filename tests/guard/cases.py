"""Files of hard calls. A line has a rule, a call and the right verdict. No command is run."""

import json
from pathlib import Path

CASES = Path(__file__).with_name("cases.jsonl")


def read_cases(file=CASES):
    return [json.loads(line) for line in Path(file).read_text().splitlines()]


def set_up(repo, case):
    """Write the case's rule and files, and return its tool's input."""
    repo.know("rules/guarded", "Text.", **case["rule"])
    for path, content in case.get("files", {}).items():
        repo.write(path, content)
    (repo.root / case["cwd"]).mkdir(exist_ok=True)
    text, times = case.get("fill", ("", 0))
    given = json.dumps(case["input"]).replace("<root>", json.dumps(str(repo.root))[1:-1])
    return json.loads(given.replace("<fill>", json.dumps(text * times)[1:-1]))
