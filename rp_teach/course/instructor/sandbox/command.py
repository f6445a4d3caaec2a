"""The command that starts bubblewrap or, for a trusted submission, its process."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import uuid
from dataclasses import dataclass, field
from pathlib import Path

import rp_teach

MEGABYTE = 2**20
SCRATCH_MB = 64
MOST_THREADS = 128
PRELOADED_MB = 200  # The address space of the nursery's libraries, which no submission pays for.
# Folders in the sandbox: the master's data files, and a place for what a new /tmp would hide.
DATA, SPARE = "/given", "/spare"
TRIAL = "--trial"

_PACKAGE = Path(rp_teach.__file__).resolve().parent
_SYSTEM = ["/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share/zoneinfo"]
_SYSTEM += ["/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"]
_MATERIALS = ["notebooks", "book", "docs"]
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}


@dataclass(frozen=True)
class Limits:
    """What one submission may use. A step is one cell, or one call of a student's function."""

    step_seconds: float = 30
    total_seconds: float = 300
    memory_mb: int = 2048
    processes: int = 16


@dataclass(frozen=True)
class Sandbox:
    """How to run submissions. The `private` paths stay hidden, wherever they lie."""

    limits: Limits = Limits()
    private: tuple[Path, ...] = ()
    trusted: bool = False
    data: tuple[tuple[str, Path], ...] = ()  # Files for the scratch folder, each with its name.
    # A running sandbox keeps the files that it started with, so it serves only its own Sandbox.
    identity: uuid.UUID = field(default_factory=uuid.uuid4)

    def command(self) -> list[str]:
        threads = 0 if self.trusted else MOST_THREADS
        memory = self.limits.memory_mb + (0 if self.trusted else PRELOADED_MB)
        limits = [int(memory * MEGABYTE), SCRATCH_MB * MEGABYTE, threads]
        module = f"{__package__}.{'runner' if self.trusted else 'nursery'}"
        python = [sys.executable, "-P", "-m", module, *map(str, limits)]
        return python if self.trusted else [*self._bubblewrap(), *python]

    def environment(self, scratch: str) -> dict[str, str]:
        """Return the process's variables. In the sandbox, none is the instructor's."""
        shared = _ONE_THREAD | {"MPLBACKEND": "agg", "PYTHONUTF8": "1", "PYTHONHASHSEED": "0"}
        if self.trusted:
            return dict(os.environ) | shared | {"IPYTHONDIR": scratch}
        found = [*_site_packages(), _PACKAGE.parent]
        path = {"PYTHONPATH": os.pathsep.join(map(str, found))}
        shared["PIP_NO_INDEX"] = "1"  # Or `!pip install` spends its cell's time on retries.
        return shared | path | {"HOME": "/tmp", "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}

    def require(self) -> None:
        """Raise ValueError unless submissions can be run as promised."""
        if self.trusted:
            return
        problem = "bubblewrap (Linux only; the package `bubblewrap`) is not installed"
        if shutil.which("bwrap"):
            command, variables = [*self.command(), TRIAL], self.environment("")
            trial = subprocess.run(command, input="", capture_output=True, text=True, env=variables)
            if trial.returncode == 0:
                return
            problem = f"bubblewrap (0.8 or later is needed) failed: {trial.stderr.strip()[-300:]}"
        raise ValueError(
            f"There is no sandbox here: {problem}. Without one, a submission can read and change "
            "all your files. The instructor's guide says how to get one, under 'Grading safely'. "
            "Pass --trusted to grade anyway."
        )

    def _bubblewrap(self) -> list[str]:
        """Start from an empty file system, and add only what Python needs, read-only."""
        words = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--unshare-user"]
        words += ["--disable-userns", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL"]
        words += ["--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"]
        # The nursery needs this to part submissions. It gives no right over what is mounted here.
        words += ["--cap-add", "CAP_SYS_ADMIN", "--as-pid-1"]
        words += ["--dir", "/tmp", "--dir", DATA, "--dir", SPARE]
        shown = _needed()
        mounts = {path: ["--ro-bind", str(path), str(path)] for path in shown}
        covered = []
        for secret in (path.resolve() for path in [*self.private, *_installed_materials(shown)]):
            for path in shown:
                if secret.exists() and secret.is_relative_to(path.resolve()):
                    place = path / secret.relative_to(path.resolve())
                    cover = ["--tmpfs"] if secret.is_dir() else ["--ro-bind", os.devnull]
                    mounts[place] = [*cover, str(place)]
                    covered += [place] if secret.is_dir() else []
        for place in sorted(mounts):  # A folder comes before what is mounted inside it.
            words += mounts[place]
        for name, file in self.data:
            words += ["--ro-bind", str(file), f"{DATA}/{name}"]
        for place in [*covered, Path("/dev"), Path("/")]:
            words += ["--remount-ro", str(place)]
        return [*words, "--chdir", "/tmp"]


def _site_packages() -> list[Path]:
    folders = map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    return [folder for folder in folders if str(folder) in sys.path]


def _needed() -> list[Path]:
    """List the parts of Python. Never a whole prefix or checkout: masters may lie in those."""
    paths = [*map(Path, _SYSTEM), _PACKAGE, Path(sysconfig.get_path("stdlib")), *_site_packages()]
    paths += [folder.resolve() for folder in _site_packages()]  # It may be a link.
    for prefix in map(Path, [sys.prefix, sys.base_prefix]):
        paths += [prefix / name for name in ("bin", "lib", "lib64", "pyvenv.cfg")]
    program = Path(sys.executable)
    while program.is_symlink():
        program = Path(os.path.normpath(program.parent / program.readlink()))
        paths += [program.parent, program.parent.parent / "lib"]
    present = {path for path in paths if path.exists()}
    return sorted(path for path in present if present.isdisjoint(path.parents))


def _installed_materials(shown: list[Path]) -> list[Path]:
    """Find the masters and the book in each copy of the package that the sandbox could see."""
    copies = [_PACKAGE, _PACKAGE.parent]
    for folder in shown:
        copies += [folder / "rp_teach", *folder.glob("python*/*-packages/rp_teach")]
    return [copy / name for copy in copies for name in [*_MATERIALS, ".git"]]
