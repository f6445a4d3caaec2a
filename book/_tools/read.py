"""Serve the built site to this machine alone, and open it: `python book/_tools/read.py SITE`."""

import contextlib
import sys
import threading
import webbrowser
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

# A browser keeps a reader's answers under the address, so the port is the same every time.
PORT = 8613


class Handler(SimpleHTTPRequestHandler):
    # Windows takes these from its registry, where they are often wrong.
    extensions_map = {
        ".js": "text/javascript",
        ".mjs": "text/javascript",
        ".wasm": "application/wasm",
    }

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # Or a rebuilt page may stay as it was.
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal quiet."""


def server(site: Path, port: int) -> ThreadingHTTPServer:
    return ThreadingHTTPServer(("127.0.0.1", port), partial(Handler, directory=str(site)))


def main(site: str, port: str = str(PORT)) -> None:
    if not Path(site, "index.html").is_file():
        raise SystemExit(f"{site} holds no built site. Run `make book` first.")
    try:
        running = server(Path(site), int(port))
    except OSError as error:
        raise SystemExit(
            f"Cannot serve on port {port}: {error.strerror}. If the book is being served already, "
            f"open http://localhost:{port}/. If not, choose another port: make read PORT=8614"
        ) from None
    address = f"http://localhost:{running.server_port}/"
    print(f"The book is at {address}  Press Ctrl+C to stop.", flush=True)
    # Some browsers keep the caller waiting until they close.
    threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    with running, contextlib.suppress(KeyboardInterrupt):
        running.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
