"""The files in a download of submissions.

Archives are read in memory and never unpacked, so no name in them can become a path.
"""

import contextlib
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from time import mktime
from typing import IO

LARGEST_FILE_MB = 50
MOST_FILES = 20_000


@dataclass(frozen=True)
class Upload:
    """A file in the download. `read` raises ValueError if it is damaged or too large."""

    name: str
    time: float  # When it was last changed.
    read: Callable[[], bytes]

    @property
    def is_notebook(self) -> bool:
        return ".ipynb" in PurePosixPath(self.name.lower()).suffixes


def collect(source: Path) -> list[Upload]:
    """List the files in a folder or a zip, and the notebooks in students' own zips."""
    if not source.exists():
        raise ValueError(f"{source} does not exist. Give a folder or a zip of submissions.")
    if source.is_dir():
        paths = [path for path in sorted(source.rglob("*")) if path.is_file() or path.is_symlink()]
        files = [_on_disk(path, path.relative_to(source).as_posix()) for path in paths]
    elif source.suffix.lower() == ".ipynb":
        files = [_on_disk(source.resolve(), source.name)]
    else:
        files = list(_members(source, str(source), ""))
    uploads = []
    for file in filter(_is_work, files):
        inside = []
        if file.name.lower().endswith(".zip"):  # A student's own zip. A bad one stays a file.
            with contextlib.suppress(ValueError):
                members = _members(io.BytesIO(file.read()), file.name, f"{file.name}/")
                inside = [member for member in members if _is_work(member) and member.is_notebook]
        uploads += inside or [file]
    if not uploads:
        raise ValueError(f"{source} holds no files.")
    return uploads


def _is_work(upload: Upload) -> bool:
    parts = PurePosixPath(upload.name).parts
    return not any(re.match(r"\.[^.]|__MACOSX$|Thumbs\.db$|desktop\.ini$", part) for part in parts)


def _on_disk(path: Path, name: str) -> Upload:
    def read() -> bytes:
        if path.is_symlink():
            raise ValueError("it is a link, not a file")
        return _read(lambda: path.open("rb"))

    return Upload(name, path.lstat().st_mtime, read)


def _members(file: Path | io.BytesIO, name: str, prefix: str) -> Iterator[Upload]:
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError) as error:
        raise ValueError(f"{name} is neither a folder nor a readable zip: {error}.") from error
    if len(archive.infolist()) > MOST_FILES:
        raise ValueError(f"{name} holds more than {MOST_FILES:,} files.")
    for member in archive.infolist():
        if not member.is_dir():
            read = partial(_read, partial(_open_member, archive, member))
            time = mktime((*member.date_time, 0, 0, -1))
            yield Upload(prefix + member.filename.replace("\\", "/"), time, read)


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile bounds the memory of one read for these two methods only.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("its zip uses an unusual compression")
    return archive.open(member)


def _read(opener: Callable[[], IO[bytes]]) -> bytes:
    try:
        with opener() as stream:
            content = stream.read(LARGEST_FILE_MB * 2**20 + 1)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"it cannot be read ({error})") from error
    if len(content) > LARGEST_FILE_MB * 2**20:
        raise ValueError(f"it is larger than {LARGEST_FILE_MB} MB")
    return content
