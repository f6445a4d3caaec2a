"""The set-up by `make`, with stand-ins for Python, and the server of `make read`."""

import shutil
import socket
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
import read

ROOT = Path(__file__).parents[2]
OLD = 'if [ "$1" = --version ]; then echo Python 3.9.6; else exit 1; fi'
NO_VENV = 'if [ "$2" = venv ]; then mkdir -p .venv/bin; echo ensurepip is missing >&2; exit 1; fi'


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
@pytest.mark.parametrize(
    ("script", "message"),
    [(OLD, "is Python 3.9.6"), (NO_VENV, "ensurepip is missing"), (None, "is missing")],
)
def test_a_failed_set_up_names_its_cause_and_leaves_no_venv(tmp_path, script, message):
    for name in ["Makefile", "requirements.txt", "pyproject.toml"]:
        shutil.copy(ROOT / name, tmp_path)
    python = tmp_path / "python"
    if script:
        python.write_text(f"#!/bin/sh\n{script}\n")
        python.chmod(0o755)
    command = ["make", "book", f"PYTHON={python}"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode and message in result.stderr
    assert not (tmp_path / ".venv").exists()


def test_read_serves_the_site_and_opens_it(tmp_path, monkeypatch):
    (tmp_path / "index.html").write_text("the book")
    (tmp_path / "a.wasm").write_text("")
    monkeypatch.setenv("BROWSER", "echo opened %s")
    command = [sys.executable, read.__file__, tmp_path, "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            said = server.stdout.readline()
            word, address = server.stdout.readline().split()
            fetch = build_opener(ProxyHandler({})).open
            assert word == "opened" and address in said
            assert fetch(address).read() == b"the book"
            assert fetch(f"{address}a.wasm").headers["Content-Type"] == "application/wasm"
        finally:
            server.terminate()


def test_read_names_a_missing_site_and_a_busy_port(tmp_path):
    with pytest.raises(SystemExit, match="make book"):
        read.main(str(tmp_path))
    (tmp_path / "index.html").touch()
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(SystemExit, match="PORT="):
        read.main(str(tmp_path), str(busy.getsockname()[1]))
