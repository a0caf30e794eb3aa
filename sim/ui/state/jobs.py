"""Work off the drawing thread."""

import threading
import time
from collections.abc import Callable
from typing import Any

from sim.errors import InputError
from sim.reports.report import Report
from solvers.errors import Unsuitable
from solvers.mdp.method import OutOfWork


class Cancelled(BaseException):
    """Not an `Exception`, so that no handler on the way takes it for a fault."""


class Job[Result]:
    """Calling it reports progress, and is where a cancelled job stops."""

    def __init__(self, work: Callable[[Job[Result]], Result], key: object, delay: float) -> None:
        self.key, self._work, self._delay = key, work, delay
        self.result: Result | None = None
        self.error, self.done = "", False
        self.share: float | None = None
        self.text = ""
        self.so_far: Callable[[], Report] | None = None
        self._cancelled, self._deadline = threading.Event(), float("inf")
        self.began = time.perf_counter()

    def __call__(self, share: float | None = None, text: str = "", so_far: Callable[[], Report] | None = None) -> None:
        self.share, self.text, self.so_far = share, text, so_far or self.so_far
        self.check()

    def check(self, _: object = None) -> None:
        if self._cancelled.is_set() and time.perf_counter() >= self._deadline:
            raise Cancelled

    def rest(self, seconds: float) -> None:
        """Gives way to a newer job, grace or not, if one comes within this time."""
        if self._cancelled.wait(seconds):
            raise Cancelled

    def cancel(self, grace: float = 0.0) -> None:
        """A job may go on until `grace` seconds after it began."""
        self._deadline = min(self._deadline, self.began + grace)
        self._cancelled.set()

    def run(self) -> None:
        try:
            self.rest(self._delay)
            self.began = time.perf_counter()
            self.result = self._work(self)
        except Cancelled:
            pass
        except (InputError, Unsuitable, OutOfWork, MemoryError) as error:
            self.error = str(error) or "there is not enough memory for this"
        finally:
            self.done = True


class Lane[Result]:
    """Runs one job at a time. A new job cancels the last, so only the newest wish is ever waited for."""

    def __init__(self) -> None:
        self.job: Job[Result] | None = None
        self._waiting: Job[Result] | None = None
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()
        self._fault: Exception | None = None
        self.started = 0

    @property
    def busy(self) -> bool:
        if self._fault:
            raise self._fault
        return self._thread is not None

    def start(
        self, work: Callable[[Job[Result]], Result], key: object = None, delay: float = 0.0, grace: float = 0.0
    ) -> Job[Result]:
        self.cancel(grace)
        self.started += 1
        with self._lock:
            self.job = self._waiting = job = Job(work, key, delay)
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, daemon=True)
                self._thread.start()
        return job

    def want(self, key: object, work: Callable[[Job[Result]], Result], delay: float = 0.0) -> Result | None:
        """The result for this key if it is ready; otherwise make sure that it is on its way."""
        job = self.job if self.job and self.job.key == key else self.start(work, key, delay)
        return job.result

    def cancel(self, grace: float = 0.0) -> None:
        if self.job:
            self.job.cancel(grace)
        self.job = None

    def join(self, seconds: float) -> None:
        if thread := self._thread:
            thread.join(seconds)

    def _serve(self) -> None:
        while True:
            with self._lock:
                job, self._waiting = self._waiting, None
                if job is None:
                    self._thread = None
                    return
            try:
                job.run()
            except Exception as fault:  # A fault of ours: the drawing thread raises it, so that it is not lost.
                self._fault = fault


class Lanes:
    """All the lanes of one window."""

    def __init__(self) -> None:
        self._all: list[Lane[Any]] = []

    def new(self) -> Lane[Any]:
        self._all.append(Lane())
        return self._all[-1]

    @property
    def busy(self) -> bool:
        return self.activity()[0]

    def activity(self, ignored: Lane[Any] | None = None) -> tuple[bool, int]:
        """Whether any lane is at work, and how many jobs have ever been started."""
        lanes = [lane for lane in self._all if lane is not ignored]
        return sum(lane.busy for lane in lanes) > 0, sum(lane.started for lane in lanes)

    def close(self) -> None:
        for lane in self._all:
            lane.cancel()
        for lane in self._all:
            lane.join(5)
