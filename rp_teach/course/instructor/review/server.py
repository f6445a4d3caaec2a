"""The server of the review page, which answers only the browser of whoever started it."""

import asyncio
import hmac
import secrets
import threading
import webbrowser
from collections.abc import Callable
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler

from rp_teach.course.instructor.files import write_file
from rp_teach.course.instructor.gradebook.book import Gradebook
from rp_teach.course.instructor.pages.render import TEMPLATES
from rp_teach.course.instructor.review.desk import Desk


class _Page(RequestHandler):
    def initialize(self, book: Gradebook, token: str, port: int) -> None:
        self._book, self._token, self._nonce = book, token, secrets.token_hex(16)
        self._hosts = [f"127.0.0.1:{port}", f"localhost:{port}"]

    def set_default_headers(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("Content-Security-Policy", "frame-ancestors 'none'")
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("X-Content-Type-Options", "nosniff")

    def prepare(self) -> None:
        """The token is in the address, since a cookie would go to every port of this machine."""
        request, own = self.request, f"http://{self.request.host}"
        # A browser leaves out the origin when it opens a page, and never when it posts.
        origin = request.headers.get("Origin", own if request.method == "GET" else "")
        token = self.get_query_argument("token", "")
        knows_token = hmac.compare_digest(token.encode(), self._token.encode())
        if request.host not in self._hosts or origin != own or not knows_token:
            raise HTTPError(403, reason="Open the address that the command printed")

    def get(self) -> None:
        desk, question = Desk(self._book), self.get_argument("question", None)
        student = self.get_argument("student", "")
        answer = desk.next_waiting() if question is None else desk.find(question, student)
        self.write(desk.page(answer, self._nonce))

    def post(self) -> None:
        desk, field = Desk(self._book), self.get_body_argument
        place = field("question"), field("student")
        if (answer := desk.find(*place)) is None:
            raise ValueError("This student has no such answer any more. Load the page again.")
        try:
            desk.enter(answer, self.get_body_arguments("version"), field("mark"), field("comment"))
        except ValueError as error:
            self.set_status(409)
            self.write(desk.page(answer, self._nonce, f"Not saved. {error}"))
        else:
            self.write(desk.page(desk.next_waiting(desk.find(*place)), self._nonce))

    def write_error(self, status_code: int, **details: Any) -> None:
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(str(details["exc_info"][1]))

    def log_exception(self, kind: Any, error: Any, traceback: Any) -> None:
        if not isinstance(error, HTTPError | ValueError | OSError):  # The page shows these.
            super().log_exception(kind, error, traceback)


async def serve(book: Gradebook, port: int, browser: bool, tell: Callable[[str], None]) -> None:
    """Serve until interrupted. Port 0 is any free one. `tell` is given the address."""
    sockets, token = bind_sockets(port, "127.0.0.1"), secrets.token_urlsafe(24)
    port = sockets[0].getsockname()[1]
    settings = {"book": book, "token": token, "port": port}
    application = Application([("/", _Page, settings)], log_function=lambda handler: None)
    HTTPServer(application).add_sockets(sockets)
    address = f"http://127.0.0.1:{port}/?token={token}"
    # Other users can read a browser's command line, so it gets a private file and not the token.
    door = book.store.folder / "review.html"
    write_file(door, TEMPLATES.get_template("door.html").render(to=address).encode(), private=True)
    try:
        tell(address)
        if browser:  # Some browsers do not return until they are closed.
            opening = (door.resolve().as_uri(),)
            threading.Thread(target=webbrowser.open, args=opening, daemon=True).start()
        await asyncio.Event().wait()
    finally:
        door.unlink(missing_ok=True)
