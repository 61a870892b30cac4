"""The engine's threads: one for each connection, and one for jobs that can wait."""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from pathrule_hooks.hook import faults

Work = Callable[[], object]

# A job gives way to requests for this long at most, so that steady traffic cannot starve it.
_YIELD_SECONDS = 0.25
# No client waits this long for a hook, and jobs are meant to be short.
_STUCK_REQUEST_SECONDS = 20.0
_STUCK_JOB_SECONDS = 120.0
# More hooks than a user runs at once. A thread is started only when all the others are busy.
_MAX_REQUESTS = 256


class Workers:
    """Runs requests at once, and jobs one by one in the gaps between requests.

    Only one Python thread runs at a time, so keeping out of the way is the only low priority
    there is. A thread with a higher `nice` value would hold up the others when it has the GIL.
    """

    def __init__(self) -> None:
        self._requests = ThreadPoolExecutor(_MAX_REQUESTS)
        self._jobs: queue.SimpleQueue[Work] = queue.SimpleQueue()
        self._changed = threading.Condition()
        # When each running request, and the running job, will count as stuck.
        self._request_deadlines: list[float] = []
        self._job_deadline = float("inf")
        threading.Thread(target=self._run_jobs, daemon=True).start()

    def serve(self, request: Work) -> None:
        """Run `request` now, on a thread of its own."""
        deadline = time.monotonic() + _STUCK_REQUEST_SECONDS
        with self._changed:
            self._request_deadlines.append(deadline)
        self._requests.submit(self._run_request, request, deadline)

    def schedule(self, job: Work) -> None:
        """Queue a short job."""
        self._jobs.put(job)

    def wait_for_requests(self, seconds: float) -> None:
        """Wait until no request is being served, but no longer than `seconds`."""
        with self._changed:
            self._changed.wait_for(lambda: not self._request_deadlines, seconds)

    def is_serving(self) -> bool:
        return bool(self._request_deadlines)

    def is_stuck(self) -> bool:
        with self._changed:
            return min([self._job_deadline, *self._request_deadlines]) < time.monotonic()

    def _run_request(self, request: Work, deadline: float) -> None:
        _run_logging_faults(request)
        with self._changed:
            self._request_deadlines.remove(deadline)
            self._changed.notify_all()

    def _run_jobs(self) -> None:
        while True:
            job = self._jobs.get()
            self.wait_for_requests(_YIELD_SECONDS)
            self._job_deadline = time.monotonic() + _STUCK_JOB_SECONDS
            _run_logging_faults(job)
            self._job_deadline = float("inf")


def _run_logging_faults(work: Work) -> None:
    try:
        work()
    except Exception as error:
        faults.report(error)
