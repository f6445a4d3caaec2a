"""A submission that is running, seen from outside: cells go in, and plain data comes out."""

import contextlib
import json
import sys
import threading
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import psutil

from rp_teach.course.instructor.sandbox.command import MEGABYTE, Limits, Sandbox
from rp_teach.course.instructor.sandbox.launch import Sandboxed, Trusted
from rp_teach.course.kit import plain
from rp_teach.course.kit.answers import failure
from rp_teach.course.kit.marks import BLANK, DEAD_KERNEL, MARKED, OVER_LIMIT, TIME_OUT, NoResult

LARGEST_REPLY_MB = 16


@contextlib.contextmanager
def memory_cap(limits: Limits) -> Iterator[None]:
    """Bound the marker's own growth: a check may multiply a long result by its transpose."""
    with contextlib.ExitStack() as stack:
        if sys.platform == "linux":
            import resource

            before = resource.getrlimit(resource.RLIMIT_AS)
            if before[0] == resource.RLIM_INFINITY:
                cap = psutil.Process().memory_info().vms + (limits.memory_mb + 2048) * MEGABYTE
                resource.setrlimit(resource.RLIMIT_AS, (int(cap), before[1]))
                stack.callback(resource.setrlimit, resource.RLIMIT_AS, before)
        yield


class _Process:
    """One process, and a thread that ends it when it goes past a limit."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._limits = sandbox.limits
        self._child = Trusted(sandbox) if sandbox.trusted else Sandboxed(sandbox)
        self._deadline = float("inf")
        self._breach: NoResult | None = None
        self._closed = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def exchange(self, request: dict[str, Any], seconds: float) -> dict[str, Any]:
        """Return the decoded reply. After NoResult, the process is of no further use."""
        sent = json.dumps(request).encode() + b"\n"
        self._deadline, line = time.monotonic() + seconds, b""
        with contextlib.suppress(OSError):
            self._child.requests.write(sent)
            self._child.requests.flush()
            line = self._child.replies.readline(LARGEST_REPLY_MB * MEGABYTE)
        self._deadline = float("inf")
        if len(line) == LARGEST_REPLY_MB * MEGABYTE:
            raise NoResult(f"Your result is larger than {LARGEST_REPLY_MB} MB.", OVER_LIMIT)
        try:
            reply = json.loads(line)
            return {**reply, "value": plain.decode(reply.get("value"))}
        except Exception:  # No bytes, or any bytes at all.
            raise self._breach or NoResult("The kernel died.", DEAD_KERNEL) from None

    def is_full(self) -> bool:
        with contextlib.suppress(psutil.Error):
            held = max((process.memory_info().vms for process in self._child.family()), default=0)
            return held > self._limits.memory_mb * MEGABYTE / 2
        return True

    def close(self) -> None:
        self._closed.set()
        self._watcher.join()
        self._child.close()

    def _watch(self) -> None:
        while not self._closed.wait(0.1):
            family, memory = self._child.family(), 0
            for process in family:
                with contextlib.suppress(psutil.Error):
                    memory += process.memory_info().rss
            if time.monotonic() > self._deadline:
                self._breach = NoResult("Your code ran out of time.", TIME_OUT)
            elif len(family) > self._limits.processes:
                self._breach = NoResult("Your code started too many processes.", OVER_LIMIT)
            elif memory > self._limits.memory_mb * MEGABYTE:
                self._breach = _out_of_memory()
            if self._breach:
                return self._child.kill()


def _out_of_memory() -> NoResult:
    return NoResult("Your code ran out of memory.", OVER_LIMIT)


class Session:
    """Runs a notebook's cells. A cell that ends the process is left out, and the rest run anew."""

    def __init__(
        self,
        sandbox: Sandbox,
        cells: dict[int, str],
        keep: Collection[int] = (),
        show: Collection[int] = (),
    ) -> None:
        """An answer can be asked for as it stood after any of the cells in `keep`.

        What the cells in `show` print or display as text goes to `outputs`.
        """
        self.outputs: dict[int, str] = {}
        self.raised: dict[str, list[NoResult]] = {}  # By the name of the answer that was asked for.
        self.unset: set[str] = set()  # Answers that were asked for, and are not there.
        self._show = show
        self.errors: dict[int, NoResult] = {}  # By cell number.
        self._sandbox, self._cells, self._keep = sandbox, dict(cells), keep
        self._process: _Process | None = None
        self._seconds_left = sandbox.limits.total_seconds

    def start(self) -> None:
        """Run the cells, unless they have been run in a process that is still alive."""
        while self._process is None and self._seconds_left > 0:
            self._process = _Process(self._sandbox)
            self._exchange({"cell": ""}, starting=True)
            for number, source in list(self._cells.items()):
                try:
                    keep, show = number in self._keep and number, number in self._show
                    reply = self._exchange({"cell": source, "keep": keep, "show": show})
                    if show:
                        self.outputs.setdefault(number, str(reply["value"]))
                except NoResult as error:
                    self.errors.setdefault(number, error)
                    if self._process is None:
                        del self._cells[number]
                        break

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        self.start()
        return self._exchange(request)

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process = None

    def _exchange(self, request: dict[str, Any], starting: bool = False) -> dict[str, Any]:
        if self._process is None:
            raise NoResult("Your notebook as a whole ran out of time.", TIME_OUT)
        began = time.monotonic()
        seconds = 120 if starting else min(self._sandbox.limits.step_seconds, self._seconds_left)
        try:
            reply = self._process.exchange(request, seconds)
        except NoResult as error:
            self.close()
            if starting:  # No code of the student's has run, so this is no fault of theirs.
                raise RuntimeError(f"Python did not start ({error.status})") from error
            raise
        finally:
            self._seconds_left -= 0 if starting else time.monotonic() - began
        if reply.get("kind") == "MemoryError":
            if self._process.is_full():  # What it still holds would starve every later cell.
                self.close()
            raise _out_of_memory()
        if "kind" in reply:
            line = reply["line"] if isinstance(reply.get("line"), int) else 0
            text, code = str(reply.get("text")), str(reply.get("code", ""))
            raise failure(str(reply["kind"]), text, line, code)
        return reply


@dataclass(frozen=True)
class RemoteAnswer:
    """A name in a session, and the numbers of the cells that should have set it."""

    session: Session
    name: str
    cells: list[int]
    after: int = 0  # Take the names as they stood after this cell, not at the end.

    def value(self) -> Any:
        return self._ask({})

    def call(self, arguments: list[Any]) -> Any:
        return self._ask({"arguments": plain.encode(arguments)})

    def _ask(self, request: dict[str, Any]) -> Any:
        try:
            reply = self.session.ask({"name": self.name, "after": self.after} | request)
        except NoResult as error:
            self.session.raised.setdefault(self.name, []).append(error)
            raise
        if "undefined" not in reply:
            return reply["value"]
        self.session.unset.add(self.name)
        errors = [self.session.errors[n] for n in self.cells if n in self.session.errors]
        if errors:
            raise max(errors, key=lambda error: error.status != BLANK)
        raise NoResult(f"Your notebook does not set `{self.name}`.", MARKED)
