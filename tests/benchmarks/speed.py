"""What a hook costs, as a multiple of the same interpreter doing nothing.

python -m tests.benchmarks.speed [FOLDER_WITH_THE_TIKTOKEN_VOCABULARY]

Each case is the registered command as a whole process, shell included. Runs are interleaved with
`python -I -S -c pass`, and the figure is the ratio of the medians. Playing the long session
takes a few minutes, and SKIP_LONG_SESSION=1 leaves it out.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from tests.benchmarks.workspaces import fill
from tests.sandbox import Sandbox, Session
from tests.simulated_client import ClaudeCodeTranscript

RUNS = 61
LONG_SESSION_EVENTS = 5000
LONG_TRANSCRIPT_BYTES = 100 * 1024 * 1024
_TOUCH = {"tool_name": "Bash", "tool_input": {"command": "cat src/area0/part0/main.py"}}
_EDIT = {
    "tool_name": "Edit",
    "tool_input": {"file_path": "src/area0/part0/main.py", "old_string": "a", "new_string": "eval"},
}
# So that a child that a hook left running cannot slow the bare interpreter down.
_PAUSE = 0.04
# A parent that is this small does not lend its own peak to the child.
_PEAK = """
import os, sys
child = os.posix_spawn("/bin/sh", ["sh", "-c", sys.argv[1]], os.environ)
print(os.wait4(child, 0)[2].ru_maxrss, file=sys.stderr)
"""


def timed(sandbox, command, payload="", cwd=None):
    started = time.perf_counter()
    done = subprocess.run(
        command, input=payload.encode(), env=sandbox.env, cwd=cwd, capture_output=True, check=True
    )
    seconds = time.perf_counter() - started
    assert not done.stderr, done.stderr
    return seconds, done.stdout.decode()


def hook(session, event, **fields):
    command = ["/bin/sh", "-c", session.sandbox.hook_command(session.client, event)]
    return timed(session.sandbox, command, session.payload(event, **fields), session.cwd)


def delivering(repo, prompt):
    def run():
        session = repo.session()
        seconds, output = hook(session, "UserPromptSubmit", prompt=prompt)
        assert "WANTED" in output
        return seconds

    return run


def silent(session, event, before=lambda: None, **fields):
    def run():
        before()
        seconds, output = hook(session, event, **fields)
        assert not output, output
        return seconds

    while hook(session, event, **fields)[1]:
        pass
    return run


def indexed(sandbox, count):
    repo = sandbox.repo(f"items-{count}")
    prompt = fill(repo, count)
    repo.know("rules/guarded", "No.", paths=["web"], constraints=[{"forbid_text": "eval"}])
    repo.pathrule("context")
    return repo, prompt


def long_session(repo, prompt):
    """Really play the events, with a transcript that grows as a client's does."""
    transcript = ClaudeCodeTranscript(repo.sandbox.folder / "long.jsonl")
    session = repo.session(transcript_path=str(transcript.path))
    titles = [item["title"] for item in json.loads(repo.pathrule("list", "--json").stdout)]
    filler = "x" * (LONG_TRANSCRIPT_BYTES * 10 // (8 * LONG_SESSION_EVENTS))

    def turn(text):
        session.turn += 1
        seconds, block = hook(session, "UserPromptSubmit", prompt=text)
        transcript.prompt(f"turn-{session.turn}", block.strip())
        transcript.answer()
        return seconds, block

    for number in range(LONG_SESSION_EVENTS // 10):
        turn(titles[number % len(titles)])
        for step in range(8):
            folder = (number + step) % 100
            touched = session.shell(f"cat src/area{folder % 12}/part{folder}/main.py")
            transcript.tool_round(touched, filler)
        session.send("Stop")
    assert transcript.path.stat().st_size >= LONG_TRANSCRIPT_BYTES
    turn(prompt)
    record = repo.sandbox.state / "sessions" / session.fields["session_id"] / "main.json"
    new = f"{uuid.uuid4().hex} lighthouse keeper"
    repo.know("memories/late", "LATE", title=new)
    turn("ok")
    session.send("Stop")
    saved, size, tip = record.read_bytes(), transcript.path.stat().st_size, transcript.tip

    def restore():
        """Back to the end of the long session, with one tool round not yet read."""
        record.write_bytes(saved)
        os.truncate(transcript.path, size)
        transcript.tip = tip
        transcript.tool_round("", filler)

    def prompt_run():
        restore()
        seconds, block = turn(new)
        assert "LATE" in block
        return seconds

    return prompt_run, silent(session, "PostToolUse", restore, **_TOUCH)


def after_an_edit(repo, prompt):
    def run():
        file, word = repo.root / ".pathrule/memories/wanted.md", f"EDIT{uuid.uuid4().hex[:6]}"
        file.write_text(f"{file.read_text()}{word}\n")
        seconds, output = hook(repo.session(), "UserPromptSubmit", prompt=prompt)
        assert word in output
        return seconds

    return run


def whole_call(session, **fields):
    """Every hook that one tool call starts, each timed alone."""
    commands = [
        (["/bin/sh", "-c", found["command"]], session.payload(event, **fields))
        for event in ("PreToolUse", "PostToolUse", "PostToolBatch")
        for found in session.sandbox.hooks_for(session.client, event, fields["tool_name"])
    ]
    return lambda: sum(timed(session.sandbox, *command, session.cwd)[0] for command in commands)


def guard_at_its_worst(sandbox):
    repo = sandbox.repo("guarded")
    writes = {"a pattern that never ends": "a" * 50 + "!", "a 5 MB write": "x = 1\n" * 874_000}
    for (name, text), pattern in zip(writes.items(), ("(a+)+$", r"float\("), strict=True):
        repo.know("rules/a", "No.", enforcement="strict", constraints=[{"forbid_text": pattern}])
        repo.pathrule("context")
        call = {"tool_name": "Write", "tool_input": {"file_path": "a", "content": text + "float("}}
        runs = [hook(repo.session(), "PreToolUse", **call) for _ in range(5)]
        assert all("took too long" in output or "deny" in output for _, output in runs)
        print(f"guard, {name}: {statistics.median(seconds for seconds, _ in runs):.2f} s")


def listing_tools(sandbox):
    entry = json.loads((sandbox.home / ".claude.json").read_text())["mcpServers"]["pathrule"]
    request = json.dumps({"id": 1, "method": "tools/list"})
    runs = [timed(sandbox, [entry["command"], *entry["args"]], request) for _ in range(11)]
    print(f"MCP server, start to tool list: {statistics.median(s for s, _ in runs) * 1000:.0f} ms")


def peak_megabytes(repo, prompt):
    command = repo.sandbox.hook_command("claude-code", "UserPromptSubmit")
    payload = repo.session().payload("UserPromptSubmit", prompt=prompt)
    done = repo.sandbox.run(sys.executable, "-I", "-S", "-c", _PEAK, command, stdin=payload)
    assert "WANTED" in done.stdout
    return int(done.stderr) / (1024 * 1024 if sys.platform == "darwin" else 1024)


def measure(sandbox, cases, runs=RUNS):
    floor = [str(sandbox.launchers / "python"), "-I", "-S", "-c", "pass"]
    floors, times = [], {name: [] for name in cases}
    for _ in range(runs):
        for name, run in cases.items():
            floors.append(timed(sandbox, floor)[0])
            times[name].append(run())
            time.sleep(_PAUSE * ("10,000" in name))
    base = statistics.median(floors)
    print(f"{'python -I -S -c pass':52} 1.00  {base * 1000:5.1f} ms")
    for name, seconds in times.items():
        median = statistics.median(seconds)
        print(f"{name:52} {median / base:.2f}  {median * 1000:5.1f} ms")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(scratch).install(Path(sys.argv[1]).resolve() if sys.argv[1:] else None)
        sizes = {count: indexed(sandbox, count) for count in (100, 1000, 10_000)}
        repo, prompt = sizes[1000]
        nowhere = Session(sandbox, "claude-code", sandbox.home)
        cases = {f"prompt that delivers, {n:,} items": delivering(*sizes[n]) for n in sizes}
        for count, (sized, _) in sizes.items():
            session = sized.session()
            cases |= {
                f"tool event with nothing new, {count:,} items": silent(
                    session, "PostToolUse", **_TOUCH
                ),
                f"PreToolUse, no constraint in scope, {count:,} items": silent(
                    session, "PreToolUse", **_EDIT
                ),
                f"all hooks of one tool call, {count:,} items": whole_call(session, **_TOUCH),
            }
        cases["no workspace"] = silent(nowhere, "UserPromptSubmit", prompt=prompt)
        if not os.environ.get("SKIP_LONG_SESSION"):
            long_prompt, long_tool = long_session(repo, prompt)
            cases["long session: prompt that delivers"] = long_prompt
            cases["long session: tool event with nothing new"] = long_tool
        measure(sandbox, cases)
        for count, sized in sizes.items():
            print(f"peak memory, {count:,} items: {peak_megabytes(*sized):.1f} MB")
        edits = {
            f"first prompt after an edit, {n:,} items": after_an_edit(*sizes[n]) for n in sizes
        }
        measure(sandbox, edits, runs=11)
        guard_at_its_worst(sandbox)
        listing_tools(sandbox)


if __name__ == "__main__":
    main()
