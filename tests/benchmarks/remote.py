"""Remote MCP under load: 32 callers on loopback, against 1,000 items.

python -m tests.benchmarks.remote
"""

import contextlib
import json
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.workspaces import fill
from tests.sandbox import Sandbox
from tests.server.remote import remote_server

CALLERS = 32
CALLS_EACH = 100


def caller(server, items):
    """Alternates the two tools on one connection. Returns each call's time and success."""
    results = []
    with contextlib.closing(server.connect()) as connection:
        for number, item in enumerate(items):
            tool, arguments = (
                ("pathrule_get_context", {"user_intent": item["title"], "paths": item["paths"]}),
                ("pathrule_read_memory", {"name": item["name"]}),
            )[number % 2]
            started = time.perf_counter()
            answer = server.call(tool, connection, **arguments)
            results.append((time.perf_counter() - started, item["title"] in answer))
    return results


def main():
    with tempfile.TemporaryDirectory() as scratch:
        repo = Sandbox(scratch).repo()
        fill(repo, 1000)
        items = json.loads(repo.pathrule("list", "--json").stdout)
        shares = [(items * 2)[at * 31 :][:CALLS_EACH] for at in range(CALLERS)]
        with remote_server(repo) as server, ThreadPoolExecutor(CALLERS) as pool:
            caller(server, items[:2])
            started = time.perf_counter()
            results = [r for found in pool.map(caller, [server] * CALLERS, shares) for r in found]
            elapsed = time.perf_counter() - started
    cuts = statistics.quantiles([seconds for seconds, _ in results], n=20)
    print(
        f"{len(results):,} calls by {CALLERS} callers: {sum(not ok for _, ok in results)} errors, "
        f"{len(results) / elapsed:.0f} a second, median {cuts[9] * 1000:.0f} ms, "
        f"p95 {cuts[18] * 1000:.0f} ms"
    )


if __name__ == "__main__":
    main()
