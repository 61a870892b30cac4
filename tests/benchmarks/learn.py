"""The time and memory that `pathrule learn` needs before any model call.

    python -m tests.benchmarks.learn [MEGABYTES]

The transcripts are made up, half in each client's form, and one holds a fifth of all the bytes.
`--dry-run` does all that comes before the first call, and prints every request as well.
"""

import os
import random
import subprocess
import sys
import tempfile
import time

from tests.benchmarks.corrections import LABELLED, rows_of
from tests.benchmarks.logs import pasted_log
from tests.histories import TRANSCRIPTS
from tests.sandbox import PROGRAMS, Sandbox

_SESSION_BYTES = 2_000_000


def make_history(repo, total):
    chance, rows = random.Random(1), rows_of(LABELLED)
    weights = [1 if row["is_correction"] else 9 for row in rows]
    logs = [pasted_log(chance, "") for _ in range(50)]
    sizes = [total // 5, *[_SESSION_BYTES] * (total * 4 // 5 // _SESSION_BYTES)]
    for number, size in enumerate(sizes):
        client = "claude-code" if number < len(sizes) * 3 / 8 else "codex"
        session = TRANSCRIPTS[client](repo.sandbox.home, repo.root).user("hello")
        while session.file.stat().st_size < size:
            session.user(f"{chance.choices(rows, weights)[0]['prompt']} ({chance.random():.6f})")
            for _ in range(6):
                session.agent(chance.choice(logs)[:400]).tool(chance.choice(logs))


def measure(repo, name, *options):
    started = time.perf_counter()
    env = repo.sandbox.env | {"PATH": os.defpath}
    command = [PROGRAMS / "pathrule", "learn", *options]
    with subprocess.Popen(command, cwd=repo.root, env=env, stdout=subprocess.PIPE) as process:
        summary = process.stdout.read().decode().partition("\n")[0]
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    seconds, busy = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"{name}: {seconds:.1f} s ({busy:.1f} s of CPU), {megabytes:.0f} MB. {summary}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        repo = Sandbox(folder).repo()
        make_history(repo, int(sys.argv[1] if sys.argv[1:] else 500) * 1_000_000)
        files = list(repo.sandbox.home.rglob("*.jsonl"))
        print(f"{len(files)} transcripts, {sum(f.stat().st_size for f in files) / 1e6:.0f} MB")
        measure(repo, "before the first call", "--dry-run")


if __name__ == "__main__":
    main()
