"""The guard's verdicts, speed and steadiness, through the registered hooks.

python -m tests.benchmarks.guard [CASES.jsonl] [verdicts] [speed] [large] [busy]

With no part named, all four run. `busy` keeps every core spinning for a few minutes.
A command in the cases is only text for the hook, and is never run.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter

from tests.benchmarks.speed import indexed, measure, silent
from tests.guard.cases import CASES, read_cases, set_up
from tests.sandbox import Answer, Sandbox

MEBIBYTE = 2**20
BUSY_CALLS = 200
CHECKED_OUT = 5000
CONSTRAINTS = [
    {"forbid_command": r"db\s+reset"},
    {"forbid_path": "api/generated"},
    {"forbid_text": r"float\("},
]
FORBIDDEN = [
    ("Bash", {"command": "npx supabase db reset"}),
    ("Bash", {"command": "rm api/generated/client.py"}),
    ("Write", {"file_path": "api/cart.py", "content": "x = float(y)\n"}),
]
# How a command of 1 MiB starts, what fills it, and how that ends. A forbidden command follows.
LARGE = {
    "a heredoc": ("cat > api/a.py <<'EOF'\n", "total = price * count  # it's $5\n", "EOF"),
    "a heredoc that expands": ("cat > api/a.sh <<EOF\n", "echo $name and some more\n", "EOF"),
    "one word": ("echo '", "a", "'"),
    "arguments": ("ls ", "api/file{n} ", ""),
    "deletions": ("rm ", "api/file{n} ", ""),
    "commands": ("", "true; ", ""),
    "different commands": ("", "ls api/{n}; ", ""),
    "writes": ("", "echo {n} > api/{n}\n", ""),
    "a pipeline": ("", "cat {n} | ", "cat"),
    "quotes": ("echo ", "'a'\"b\"", ""),
    "nesting": ("echo ", "$(", ""),
}
# A parent that is this small does not lend its own peak to the child.
_USAGE = """
import os, sys, time
started = time.perf_counter()
child = os.posix_spawn("/bin/sh", ["sh", "-c", sys.argv[1]], os.environ)
usage = os.wait4(child, 0)[2]
seconds = time.perf_counter() - started
print(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=sys.stderr)
"""


def registered_for(sandbox, client, tool):
    """The PreToolUse commands whose matcher takes this tool."""
    groups = json.loads(sandbox.hook_files[client].read_bytes())["hooks"]["PreToolUse"]
    matching = [group for group in groups if re.fullmatch(group.get("matcher") or ".*", tool)]
    return [hook["command"] for group in matching for hook in group["hooks"]]


def verdicts(sandbox, file):
    right, total = Counter(), Counter()
    for number, case in enumerate(read_cases(file), 1):
        repo, client = sandbox.repo(f"case-{number}"), case.get("client", "claude-code")
        call = {"tool_name": case["tool"], "tool_input": set_up(repo, case)}
        session = repo.session(client, case["cwd"])
        payload = session.payload("PreToolUse", **call)
        commands = registered_for(sandbox, client, case["tool"])
        runs = [sandbox.run("/bin/sh", "-c", c, cwd=session.cwd, stdin=payload) for c in commands]
        verdict = "deny" if any(Answer.of(done).denial for done in runs) else "allow"
        total[case["expect"]] += 1
        right[case["expect"]] += verdict == case["expect"]
        if verdict != case["expect"]:
            cause = case["why"] if commands else "No hook is registered for this tool."
            print(f"line {number}, {case['kind']}: {verdict}. {cause}")
    for verdict in total:
        print(f"{verdict}: {right[verdict]} of {total[verdict]} right")


def speed(sandbox):
    cases = {}
    for count in (100, 1000):
        repo, _ = indexed(sandbox, count)
        repo.know("rules/a", "No.", enforcement="strict", paths=["web"], constraints=CONSTRAINTS)
        repo.write("web/a.js")
        repo.pathrule("context")
        for scope, folder in (("in scope", "web"), ("none in scope", "src")):
            command = f'git add {folder}/a.js && git commit -m "Fix it" 2>&1 | tail -3'
            calls = {
                "command": ("Bash", {"command": command}),
                "write": ("Write", {"file_path": f"{folder}/a.js", "content": "x = 1\n"}),
            }
            for name, (tool, given) in calls.items():
                run = silent(repo.session(), "PreToolUse", tool_name=tool, tool_input=given)
                cases[f"{name}, {scope}, {count:,} items"] = run
    measure(sandbox, cases)


def large(sandbox):
    repo = sandbox.repo("large")
    repo.know("rules/a", "No.", enforcement="strict", paths=["api"], constraints=CONSTRAINTS)
    repo.pathrule("context")
    hook = sandbox.hook_command("claude-code", "PreToolUse")
    for name, (start, unit, end) in LARGE.items():
        filling = "".join(unit.replace("{n}", str(n)) for n in range(MEBIBYTE // len(unit)))
        filling = filling[:MEBIBYTE].rpartition(unit[-1])[0] + unit[-1]
        given = {"command": f"{start}{filling}{end}\nrm api/generated/client.py"}
        payload = repo.session().payload("PreToolUse", tool_name="Bash", tool_input=given)
        done = sandbox.run(sys.executable, "-I", "-S", "-c", _USAGE, hook, stdin=payload)
        seconds, cpu, peak = map(float, done.stderr.split())
        megabytes = peak / (MEBIBYTE if sys.platform == "darwin" else 1024)
        answer = Answer.of(done)
        result = "denied" if answer.denial else "told" if answer.notice else "PASSED IN SILENCE"
        print(f"1 MiB of {name:24} {seconds:.2f} s ({cpu:.2f} CPU) {megabytes:4.0f} MB  {result}")


def busy(sandbox):
    repo = sandbox.repo("busy")
    repo.know("rules/other", "Text.")
    repo.commit()
    repo.git("switch", "-q", "-c", "many")
    for number in range(CHECKED_OUT - 1):
        repo.know(f"rules/a-{number}", f"Rule {number} says some things. " * 30, paths=["web"])
    repo.know("rules/z", "No.", enforcement="strict", constraints=CONSTRAINTS)
    repo.commit()
    spin = [sys.executable, "-c", "while True: pass"]
    spinners = [subprocess.Popen(spin) for _ in range(os.cpu_count())]
    denied, early, early_denied, slowest = 0, 0, 0, 0.0
    try:
        for number in range(BUSY_CALLS):
            if number % 20 == 0:
                repo.git("switch", "-q", "main")
                repo.git("switch", "-q", "many")
                checked_out = time.monotonic()
            started = time.monotonic()
            is_denied = bool(repo.session().before(*FORBIDDEN[number % len(FORBIDDEN)]).denial)
            slowest = max(slowest, time.monotonic() - started)
            denied += is_denied
            early += started - checked_out < 1
            early_denied += is_denied and started - checked_out < 1
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
    print(
        f"busy cores: {denied} of {BUSY_CALLS} denied, and {early_denied} of the {early} begun "
        f"within a second of checking out {CHECKED_OUT:,} rules; the slowest took {slowest:.1f} s"
    )
    repo.pathrule("context")  # waits for any build that is still running


def main():
    file = next((word for word in sys.argv[1:] if word.endswith(".jsonl")), CASES)
    parts = {"verdicts": lambda box: verdicts(box, file), "speed": speed, "large": large}
    parts["busy"] = busy
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        sandbox = Sandbox(scratch).install()
        for name in [word for word in sys.argv[1:] if word != file] or parts:
            parts[name](sandbox)


if __name__ == "__main__":
    main()
