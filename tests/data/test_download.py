"""Every request here goes to a server that the test starts on this machine."""

import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest

import rp_teach as rp


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    requests, served = [], tmp_path / "Tiny_CSV.zip"

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    def publish(value):
        with zipfile.ZipFile(served, "w") as archive:
            archive.writestr("Tiny.csv", f"Missing data are indicated by -99.99\n200101,{value}\n")

    publish(1.5)
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}"
        download = partial(rp.download_french, cache=tmp_path / "cache", base_url=url)
        yield SimpleNamespace(download=download, publish=publish, requests=requests, file=served)
        server.shutdown()


def test_a_file_is_fetched_once_until_it_is_refreshed(library):
    assert rp.read_returns(library.download("Tiny")).iloc[0, 0] == 0.015
    library.publish(2.5)
    assert rp.read_returns(library.download("Tiny_CSV.zip")).iloc[0, 0] == 0.015
    assert library.requests == ["/Tiny_CSV.zip"]
    assert rp.read_returns(library.download("Tiny", refresh=True)).iloc[0, 0] == 0.025


def test_a_failed_refresh_keeps_the_old_copy(library):
    path = library.download("Tiny")
    library.file.write_text("<html>Down for maintenance</html>")
    with pytest.raises(OSError, match="not a zip file"):
        library.download("Tiny", refresh=True)
    assert rp.read_returns(path).iloc[0, 0] == 0.015


def test_a_wrong_name_says_so_and_leaves_nothing(library, tmp_path):
    with pytest.raises(OSError, match="404.*Check the name"):
        library.download("Absent")
    with pytest.raises(ValueError, match="must be the name of a file"):
        library.download("../Tiny")
    assert not list((tmp_path / "cache").iterdir())
