"""What a submission can reach and use. Every target is one that the test itself sets up."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import rp_teach
from rp_teach import materials
from rp_teach.course.instructor.sandbox.command import Limits, Sandbox
from rp_teach.course.instructor.sandbox.session import RemoteAnswer, Session
from rp_teach.course.kit.marks import DEAD_KERNEL, OVER_LIMIT, TIME_OUT, NoResult

pytestmark = pytest.mark.skipif(
    not shutil.which("bwrap") and not os.environ.get("CI"), reason="needs bubblewrap"
)

PROBES = """
import os, socket
def reads(path):
    try:
        return bool(open(path, "rb").read())
    except OSError:
        return False
def writes(path, size=1):
    try:
        with open(path, "ab") as file:
            return bool(file.write(bytes(size)))
    except OSError:
        return False
def connects(port):
    return socket.socket().connect_ex(("127.0.0.1", port)) == 0
def variable(name):
    return os.environ.get(name)
"""


@contextlib.contextmanager
def running(*cells, box=None):
    with contextlib.closing(Session(box or Sandbox(), dict(enumerate(cells, 1)))) as session:
        session.start()
        yield session


def call(session, name, *arguments):
    return RemoteAnswer(session, name, []).call(list(arguments))


@pytest.mark.parametrize("trusted", [False, True])
def test_only_a_trusted_submission_reaches_files_variables_and_the_network(
    trusted, tmp_path, monkeypatch
):
    (tmp_path / "grades.csv").write_text("marks")
    monkeypatch.setenv("INSTRUCTORS_VARIABLE", "set")
    chapter = next(materials.folder("book").glob("*.ipynb"))
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        running(PROBES, box=Sandbox(trusted=trusted)) as session,
    ):
        reached = [
            call(session, "reads", str(tmp_path / "grades.csv")),
            call(session, "writes", str(tmp_path / "grades.csv")),
            call(session, "reads", str(chapter)),
            call(session, "connects", server.getsockname()[1]),
            call(session, "variable", "INSTRUCTORS_VARIABLE") == "set",
        ]
    assert reached == [trusted] * 5


def test_only_a_small_scratch_folder_can_be_written():
    with running(PROBES) as session:
        assert call(session, "writes", "notes.txt")
        assert call(session, "writes", "one", 40 * 2**20)
        assert not call(session, "writes", "two", 40 * 2**20)
        assert not call(session, "writes", "/outside") and not call(session, "writes", "/dev/x")


def test_a_submission_leaves_nothing_to_the_next_and_has_no_hold_on_the_sandbox():
    box = Sandbox()
    leaves = "import subprocess, sympy; sympy.mark = subprocess.Popen(['sleep', '600']).pid"
    with running(PROBES, leaves, box=box) as session:
        assert call(session, "writes", "note") and call(session, "writes", "/dev/shm/note")
        started = session._process._child.family()
    assert len(started) == 2 and not any(process.is_running() for process in started)
    looks = """
import ctypes, sympy
marked = hasattr(sympy, "mark")
rights = [line.split()[1] for line in open("/proc/self/status") if line.startswith("CapPrm")]
refused = [ctypes.CDLL(None).umount2(b"/tmp", 2), ctypes.CDLL(None).unshare(0x10000000)]
"""
    with running(PROBES, looks, box=box) as session:
        found = [
            RemoteAnswer(session, name, []).value() for name in ["marked", "rights", "refused"]
        ]
        assert found == [False, ["0" * 16], [-1, -1]]
        for path in ["note", "/dev/shm/note", "/proc/1/environ"]:  # Process 1 is the nursery.
            assert not call(session, "reads", path)
        for path in ["/spare/note", "/given/note", "/proc/1/fd/0"]:
            assert not call(session, "writes", path)


@pytest.mark.parametrize("layout", ["wheel", "editable"])
def test_masters_are_hidden_wherever_the_package_is_installed(layout, tmp_path):
    """The environment lies in a checkout, and a course folder lies in the environment."""
    venv = tmp_path / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": venv}))
    for library in Path(sysconfig.get_path("purelib")).iterdir():
        if "rp_teach" not in library.name and library.suffix != ".pth":
            (site / library.name).symlink_to(library)
    package = (site if layout == "wheel" else tmp_path) / "rp_teach"
    shutil.copytree(Path(rp_teach.__file__).parent, package)
    hidden = [tmp_path / "notebooks/master", tmp_path / ".git/objects/master"]
    hidden += [package / "notebooks/master", venv / "src/rp-teach/notebooks/master"]
    hidden += [site / "course/secret.txt", site / "roster.csv"]
    hidden += [venv / "lib/python3.99/site-packages/rp_teach/notebooks/master"]
    for path in hidden:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("not for students")
    paths = [str(path) for path in [package / "__init__.py", *hidden]]
    script = f"""
from pathlib import Path
from rp_teach.course.instructor.sandbox import command as sandbox
from rp_teach.course.instructor.sandbox import session
sandbox._SYSTEM.append({sysconfig.get_path("purelib")!r})  # Where the links above lead.
box = sandbox.Sandbox(private=(Path({str(site / "course")!r}), Path({str(site / "roster.csv")!r})))
running = session.Session(box, {{1: {PROBES!r}}})
print([session.RemoteAnswer(running, "reads", []).call([path]) for path in {paths!r}])
running.close()
"""
    done = subprocess.run([venv / "bin/python", "-c", script], cwd=tmp_path, capture_output=True)
    assert done.stdout.decode().strip() == str([True] + [False] * len(hidden)), done.stderr


def test_a_cell_past_a_limit_costs_only_itself():
    cells = [
        "first = 1",
        "import os; os._exit(1)",
        "import numpy; numpy.ones(10**9)",
        "import subprocess; subprocess.run('sleep 60 & ' * 20 + 'wait', shell=True)",
        "import sys; print('x' * 10**8); sys.exit()",
        "%matplotlib inline\n%time last = first + 1\nhuge = 'x' * 2**25",
    ]
    with running(*cells) as session:
        statuses = {number: error.status for number, error in session.errors.items()}
        assert statuses == {2: DEAD_KERNEL, 3: OVER_LIMIT, 4: OVER_LIMIT, 5: "marked"}
        assert RemoteAnswer(session, "last", []).value() == 2
        with pytest.raises(NoResult, match="larger than 16 MB"):
            RemoteAnswer(session, "huge", []).value()


def test_a_memory_hog_does_not_starve_later_cells_nor_one_large_array_undo_its_own():
    hog = "import numpy; held = []\nwhile True: held.append(numpy.empty(10**7))"
    cells = [hog, "import numpy; x = 1; numpy.ones(10**10)", "y = x + numpy.empty(10**8).ndim"]
    with running(*cells) as session:
        assert list(session.errors) == [1, 2]
        assert RemoteAnswer(session, "y", []).value() == 2


def test_magics_that_cannot_work_in_the_sandbox_spare_the_rest_of_their_cell():
    cell = "%matplotlib widget\n%pip install --no-index numpy\nword = 'a'\n%time x = word * 2"
    with running(cell) as session:
        assert RemoteAnswer(session, "x", []).value() == "aa"


def test_time_is_limited_for_a_step_and_in_all():
    stuck = "import signal, time; signal.signal(signal.SIGINT, signal.SIG_IGN); time.sleep(600)"
    with running(stuck, "x = 1", box=Sandbox(Limits(step_seconds=2))) as session:
        assert session.errors[1].status == TIME_OUT
        assert RemoteAnswer(session, "x", []).value() == 1
    with (
        running(stuck, "x = 1", box=Sandbox(Limits(total_seconds=0.5))) as session,
        pytest.raises(NoResult, match="as a whole ran out of time"),
    ):
        RemoteAnswer(session, "x", []).value()
