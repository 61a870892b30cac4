"""Logs of the kind that people paste beside a request, with no bearing on that request."""

_STYLES = (
    (
        "2026-03-14T09:{n:02}:07.{m}Z INFO  [worker-{n}] request done status=200 duration={m}ms",
        "2026-03-14T09:{n:02}:11.{m}Z WARN  [pool] connection idle for {m}s, closing socket",
        "2026-03-14T09:{n:02}:12.{m}Z DEBUG [scheduler] tick {m}, queue depth {n}, next run soon",
        "2026-03-14T09:{n:02}:19.{m}Z ERROR [http] upstream returned unexpected response id={m}",
        "2026-03-14T09:{n:02}:23.{m}Z INFO  [gc] heap used {m}MB, collected young generation",
    ),
    (
        "    at Module._compile (node:internal/modules/cjs/loader:{m}:{n})",
        "    at processTicksAndRejections (node:internal/process/task_queues:{m}:{n})",
        "    at async Promise.all (index {n})",
        "npm warn deprecated inflight@1.0.{n}: this module is not supported and leaks memory",
        "npm warn peer dependency conflict while resolving package version {n}.{m}",
        "(node:{m}) ExperimentalWarning: custom loaders may change in a future release",
    ),
    (
        '  File "/usr/lib/python3.11/asyncio/base_events.py", line {m}, in run_until_complete',
        "    return future.result()",
        '  File "/usr/lib/python3.11/concurrent/futures/thread.py", line {m}, in run',
        "    result = self.fn(*self.args, **self.kwargs)",
        "DeprecationWarning: there is no current event loop in thread 'Worker-{n}'",
    ),
    (
        "[{n}/64] Compiling module utils_{m}.o with default optimization flags",
        "[{n}/64] Linking shared library libcore.so.{n}",
        "warning: unused variable `count_{m}` [-Wunused-variable]",
        "Downloading archive {m} kB, verifying checksum, unpacking into temporary directory",
        "Step {n} finished in {m}ms, output written to disk",
    ),
)


def pasted_log(chance, request):
    """The request with 40 to 200 lines of one log before it, after it or in a fence."""
    style = chance.choice(_STYLES)
    log = "\n".join(
        chance.choice(style).format(n=chance.randrange(60), m=chance.randrange(100, 999))
        for _ in range(chance.randrange(40, 200))
    )
    return chance.choice(
        [f"{request}\n{log}", f"{log}\n\n{request}", f"{request}\n```\n{log}\n```"]
    )
