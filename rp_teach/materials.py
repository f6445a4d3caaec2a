"""Where the book's files are, and how a reader gets a copy of them."""

import shutil
from pathlib import Path

_PACKAGE = Path(__file__).parent
_FOR_READERS = {
    "book": ["*.ipynb", "*.md", "figures/*.*"],
    "notebooks": ["lab-*.ipynb"],
    "docs": ["*.md"],
}


def folder(name: str) -> Path:
    """Return "book", "notebooks" or "docs": inside an installed package, or beside a checkout's."""
    installed = _PACKAGE / name
    return installed if installed.is_dir() else _PACKAGE.parent / name


def copy_for_reader(destination: Path) -> tuple[list[Path], list[Path]]:
    """Copy the chapters, labs and manual. Return the files written, and those that were there."""
    written, kept = [], []
    for name, patterns in _FOR_READERS.items():
        for source in sorted(path for pattern in patterns for path in folder(name).glob(pattern)):
            target = destination / name / source.relative_to(folder(name))
            if target.exists() or target.is_symlink():
                kept.append(target)
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                written.append(Path(shutil.copyfile(source, target)))
    return written, kept
