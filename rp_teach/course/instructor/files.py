"""Writing files so that nothing is lost."""

import hashlib
import os
from datetime import datetime
from pathlib import Path


def fingerprint(content: str | bytes) -> str:
    content = content.encode() if isinstance(content, str) else content
    return hashlib.sha256(content).hexdigest()[:16]


def write_file(path: Path, content: bytes, private: bool = False) -> None:
    """Write all or nothing, so that an interruption leaves no half file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.part")
    draft.touch(0o600 if private else 0o666)
    draft.write_bytes(content)
    draft.replace(path)


def write_keeping(path: Path, content: bytes) -> None:
    """Write a file that someone may have typed in. What it held goes to `earlier/` first."""
    if path.exists():
        if (before := path.read_bytes()) == content:
            return
        stamp = datetime.now().strftime("%Y%m%d-%H%M%S-%f")
        write_file(path.parent / "earlier" / f"{path.stem}-{stamp}{path.suffix}", before)
    try:
        write_file(path, content)
    except PermissionError as error:
        raise ValueError(f"Close {path} and try again. Nothing need be marked twice.") from error
