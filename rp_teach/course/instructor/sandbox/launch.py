"""Starting and ending a submission's process: a fork in the sandbox or, if trusted, a program."""

import contextlib
import os
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import IO

import psutil

from rp_teach.course.instructor.files import write_file
from rp_teach.course.instructor.sandbox.command import Sandbox


class Launched:
    requests: IO[bytes]
    replies: IO[bytes]

    def family(self) -> list[psutil.Process]:
        """Return the submission's process, and all that it has started."""
        raise NotImplementedError

    def kill(self) -> None:
        for process in self.family():
            with contextlib.suppress(psutil.Error):
                process.kill()

    def close(self) -> None:
        self.kill()
        for pipe in (self.requests, self.replies):
            with contextlib.suppress(OSError):
                pipe.close()


class Trusted(Launched):
    def __init__(self, sandbox: Sandbox) -> None:
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        for name, file in sandbox.data:
            write_file(Path(self._scratch.name, name), file.read_bytes())
        self._child = psutil.Popen(
            sandbox.command(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self._scratch.name,
            env=sandbox.environment(self._scratch.name),
        )
        self.requests, self.replies = self._child.stdin, self._child.stdout

    def family(self) -> list[psutil.Process]:
        return [self._child, *_descendants(self._child)]

    def close(self) -> None:
        super().close()
        self._child.wait()
        self._scratch.cleanup()


class _Nursery:
    """A running sandbox, which takes one submission at a time. It ends when `control` closes."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.control, theirs = socket.socketpair()
        with theirs:
            self.bubblewrap = psutil.Popen(
                sandbox.command(),
                stdin=theirs,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=sandbox.environment(""),
            )


_idle: list[_Nursery] = []


class Sandboxed(Launched):
    def __init__(self, sandbox: Sandbox) -> None:
        while _idle and _idle[-1].sandbox != sandbox:
            other = _idle.pop()
            other.control.close()
            other.bubblewrap.wait()
        self._nursery = _idle.pop() if _idle else _Nursery(sandbox)
        (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
        self.requests, self.replies = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        socket.send_fds(self._nursery.control, [b"."], [their_input, their_output])
        os.close(their_input)
        os.close(their_output)

    def family(self) -> list[psutil.Process]:
        # The first two are the nursery, and its fork that only waits.
        return _descendants(self._nursery.bubblewrap)[2:]

    def close(self) -> None:
        super().close()
        with contextlib.suppress(OSError):
            if self._nursery.control.recv(1):
                _idle.append(self._nursery)


def _descendants(process: psutil.Process) -> list[psutil.Process]:
    """Return them with each before its own children."""
    try:
        return process.children(recursive=True)
    except psutil.Error:
        return []
