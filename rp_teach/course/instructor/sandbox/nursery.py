"""The first process in the sandbox. It loads the libraries once, and forks for each submission.

Loading them takes longer than marking does. This process never runs or reads a submission. Each
fork gets processes, network and scratch folders of its own, and gives up the right to leave them.
"""

import contextlib
import ctypes
import gc
import importlib
import os
import shutil
import socket
import sys
from pathlib import Path

from rp_teach.course.instructor.sandbox import runner
from rp_teach.course.instructor.sandbox.command import DATA, MEGABYTE, SCRATCH_MB, SPARE, TRIAL

LIBRARIES = ["pandas", "scipy.linalg", "sympy"]

# From Linux's <sched.h>: CLONE_NEWNS, NEWUTS, NEWIPC, NEWPID and NEWNET.
_NAMESPACES = 0x00020000 | 0x04000000 | 0x08000000 | 0x20000000 | 0x40000000
_NO_SUID_OR_DEVICES, _BIND_RECURSIVELY = 0x2 | 0x4, 0x1000 | 0x4000  # From <sys/mount.h>.
_CAPABILITY_VERSION = 0x20080522


def _call(function: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        raise OSError(f"{function}: {os.strerror(ctypes.get_errno())}")


def _set_apart() -> None:
    _call("unshare", _NAMESPACES)
    if child := os.fork():  # The child is process 1 there: when it ends, all that it started ends.
        os._exit(os.waitpid(child, 0)[1] != 0)
    os.setsid()
    _call("mount", b"/tmp", SPARE.encode(), None, _BIND_RECURSIVELY, None)
    for folder in (b"/tmp", b"/dev/shm"):
        size = f"size={SCRATCH_MB * MEGABYTE}".encode()
        _call("mount", b"tmpfs", folder, b"tmpfs", _NO_SUID_OR_DEVICES, size)
    # This process, and three empty sets of capabilities in two halves.
    _call("capset", (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)())
    shutil.copytree(DATA, "/tmp", copy_function=os.symlink, dirs_exist_ok=True)
    for path in Path(SPARE).iterdir():  # Python itself may be installed under /tmp.
        Path("/tmp", path.name).symlink_to(path)
    os.chdir("/tmp")


def main() -> None:
    """Each message on the standard input brings the two pipes of one submission.

    The reply says that nothing of that submission runs any more.
    """
    for name in LIBRARIES:
        importlib.import_module(name)
    gc.freeze()  # Or a fork's first collection would copy all that is loaded.
    control = socket.socket(fileno=os.dup(0))
    while pipes := socket.recv_fds(control, 1, 2)[1]:
        if not os.fork():
            control.close()
            for stream, pipe in enumerate(pipes):
                os.dup2(pipe, stream)
                os.close(pipe)
            _set_apart()
            runner.main()
            os._exit(0)
        for pipe in pipes:
            os.close(pipe)
        with contextlib.suppress(ChildProcessError):
            while True:
                os.wait()
        control.send(b".")


if __name__ == "__main__":
    if sys.argv[-1] == TRIAL:
        _set_apart()
    else:
        main()
