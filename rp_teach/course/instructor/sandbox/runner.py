"""The program inside the sandbox. It runs cells and hands back plain data, a JSON line each time.

A submission can rewrite all of this. That gains it nothing: no test and no mark is in here.
"""

import json
import os
import pdb
import re
import sys
from typing import Any

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from rp_teach.course.kit import plain
from rp_teach.course.kit.answers import describe
from rp_teach.course.kit.questions import Question

_PROMPT = re.compile(r"^Out\[\d+\]: \n?", re.MULTILINE)
LONGEST_OUTPUT = 20_000
LARGEST_KEPT = 2**23  # In bytes. Keeping a larger value would count against the memory limit.


class _Shell(InteractiveShell):
    """Understands a notebook's magics, and spends no time on output that nobody reads."""

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        """Skip what could only fail here, and take the rest of its cell with it."""
        if magic_name not in ("matplotlib", "pip", "conda", "config", "debug", "pdb"):
            return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def showtraceback(self, *arguments: Any, **options: Any) -> None:
        pass


def _limit(memory: int, file_size: int, threads: int) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))
        resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if threads:  # Counted by user, so it means this submission only in a namespace.
            resource.setrlimit(resource.RLIMIT_NPROC, (threads, threads))


def _serve(
    shell: InteractiveShell, request: dict[str, Any], kept: dict[int, dict[str, Any]]
) -> dict[str, Any]:
    """Run a cell, or fetch an answer. `kept` holds the names as they stood after some cells."""
    names = shell.user_ns
    if "cell" in request:
        show = bool(request.get("show"))
        with capture_output(stdout=show, stderr=False, display=show) as captured:
            outcome = shell.run_cell(request["cell"], silent=not show)
        if number := request.get("keep"):
            kept[number] = {n: v for n, v in names.items() if _is_small(v)}
        outcome.raise_error()
        shown = [captured.stdout, *(out.data.get("text/plain", "") for out in captured.outputs)]
        return {"value": _PROMPT.sub("", "\n".join(shown))[:LONGEST_OUTPUT]}
    if request["name"] not in names:
        return {"undefined": True}
    final = dict(names)
    names.update(kept.get(request["after"], {}))
    try:
        value = names[request["name"]]
        if "arguments" in request:
            value = value(*plain.decode(request["arguments"]))
        return {"value": plain.encode(value)}
    finally:
        if request["after"]:
            names.update(final)


def _is_small(value: Any) -> bool:
    return not isinstance(value, np.ndarray) or value.nbytes <= LARGEST_KEPT


def main() -> None:
    _limit(*map(int, sys.argv[1:]))
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    Question.on_check = lambda check: None
    # Nobody is there to type in a debugger. `breakpoint()` and IPython's debugger both call this.
    pdb.Pdb.set_trace = lambda *arguments, **options: None  # type: ignore[method-assign]
    shell = _Shell.instance(config=Config(HistoryManager={"enabled": False}))
    kept: dict[int, dict[str, Any]] = {}
    for line in requests:
        try:
            reply = json.dumps(_serve(shell, json.loads(line), kept))
        except BaseException as error:  # sys.exit() in a cell ends that cell only.
            reply = json.dumps(describe(error))
        replies.write(reply.encode() + b"\n")
        replies.flush()


if __name__ == "__main__":
    main()
