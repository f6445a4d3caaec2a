"""The review in the browser, against the command's own server."""

import contextlib
import os
import re
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import chromium
import psutil
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright
from support.browsing import PATIENCE
from support.course import TRUST, Classroom

from rp_teach.course.instructor.pages.notebook import feedback_notebook
from rp_teach.course.kit.marks import WAITING, Mark, Point
from rp_teach.course.kit.questions import Derivation

MARKUP = '<img src=x onerror="window.ran = 1"></textarea><script>window.ran = 1</script> $x^2$'
SAID = {
    "s1": "Rotate it.",
    "s2": MARKUP,
    "s3": "rotate  it",
    "s4": "It is.",
    "s5": "Do not rotate it.",
}


@pytest.fixture
def room(tmp_path, monkeypatch):
    """Five written answers wait, and so do the derivations of s1 and s2."""

    def mark(question, answer, check, labels):
        whole = answer.value() == "whole"
        expands = Point(f"Multiplies out ${question.numbers['a']} P$", 0.5, True)
        rubric = (expands, Point(f"Uses $P^2 = P$ on ${question.numbers['b']} P$", 0.5, whole))
        if whole:
            return Mark(1, "Proved.", rubric=rubric)
        return Mark(0.5, "Unsure.", WAITING, "A step is undecided.", rubric=rubric)

    room = Classroom(tmp_path, ids=SAID)
    work = {one: room.answer(room.blank(one), "why", text) for one, text in SAID.items()}
    for one, steps in {"s1": "half", "s2": "part", "s3": "whole"}.items():
        room.answer(work[one], "product-answer", f"product = {steps!r}")
    monkeypatch.setattr(Derivation, "mark", mark)
    room.grade(work)
    return room


@contextlib.contextmanager
def served(room):
    """Yield the page's address, and end by killing the server with no warning."""
    command = [sys.executable, "-m", "rp_teach", "course", "review", room.path, "tiny", *TRUST]
    with psutil.Popen([*command, "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
        try:
            room.server = server
            yield next(line.split()[-1] for line in server.stdout if line.startswith("Review at"))
        finally:
            server.kill()


@pytest.fixture
def page():
    if chromium.find() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(chromium.MISSING)
    with sync_playwright() as playwright:
        page, faults = chromium.launch(playwright).new_page(), []
        page.set_default_timeout(PATIENCE)
        page.route(
            re.compile(r"^(?!file:|http://127\.0\.0\.1:)"), lambda r: faults.append(r.abort())
        )
        page.on("pageerror", lambda error: faults.append(error))
        yield page
        assert not faults


def test_a_class_is_marked_by_keyboard_and_a_killed_server_loses_nothing(room, page):
    def shows(selector, text):
        expect(page.locator(selector)).to_contain_text(text, timeout=PATIENCE)

    def press(*keys, then):
        """Press keys, or type what is in a list. Then wait for an answer, and for its focus."""
        for key in keys:
            page.keyboard.type(key[0]) if isinstance(key, list) else page.keyboard.press(key)
        shows("main h2", then)

    with served(room) as address:
        page.goto(address)
        shows("#left", "7 left")
        shows("main table", "Uses")
        press("Enter", then="S2")  # This accepts the suggestion.
        press(["9"], "Enter", then="S2")
        shows("#error", "the mark 9 is not between 0 and 3")
        press(["2,5"], "Tab", ["Name $P^2$."], "Enter", then="S1")
        shows("main label", "Student S3")
        room.type_in("s4", comment="Typed in the sheet.")
        press(["1"], "Tab", ["Right."], "Shift+Enter", ["Well put."], "Control+Enter", then="S2")
        shows("#left", "3 left")
        shows(".answer", "<script>window.ran = 1</script>")
        assert page.locator(".answer math").count() == 1 and not page.evaluate("window.ran")
    press(["0"], "Enter", then="S2")
    shows("#error", "The review has stopped")
    assert page.input_value("[name=mark]") == "0"
    assert [row["why"] for row in room.rows().values()] == ["1", "", "1", "", ""]

    page.on("dialog", lambda dialog: dialog.accept())
    with served(room):
        page.goto((room.graded / "review.html").as_uri())
        shows("#left", "3 left")
        page.wait_for_load_state()
        press("Tab", ["Not yet."], "Shift+Tab", "ArrowDown", then="S4")
        press("ArrowUp", then="S2")
        press(["0"], "Enter", then="S4")
        room.type_in("s4", why="0.25")
        press(["1"], "Enter", then="S4")
        shows("#error", "now has the mark 0.25")
        assert room.rows()["s4"]["why"] == "0.25"
        press(["0.5"], "Enter", then="S5")
        press(["0"], "Alt+2", "Enter", then="No answer is waiting")
        shows("#missed", "2 of 3")
        press("Shift+ArrowUp", then="S1")
        assert page.input_value("[name=comment]") == "Right.\nWell put."
    rows = list(room.rows().values())
    assert [row["product"] for row in rows] == ["1.5", "2.5", "3", "0", "0"]
    assert [row["why"] for row in rows] == ["1", "0", "1", "0.5", "0"]
    remarks = ["Right.\nWell put.", "Not yet.", "Right.\nWell put.", "", "Not yet."]
    assert [row["comment: why"] for row in rows] == remarks
    assert rows[3]["comment"] == "Typed in the sheet." and {r["status"] for r in rows} == {"graded"}
    assert BeautifulSoup(room.page("s2"), "html.parser").select(".outcome math msup")


def test_the_server_answers_only_its_own_page(room):
    answer = room.desk().find("why", "s4")
    fields = {"question": "why", "student": "s4", "version": answer.version}
    body = urlencode(fields | {"mark": "1", "comment": ""})
    with served(room) as address:
        parts = urlsplit(address)
        own, path = f"http://{parts.netloc}", f"/?{parts.query}"

        def ask(method, path, **headers):
            with contextlib.closing(HTTPConnection(parts.netloc)) as connection:
                headers["Content-Type"] = "application/x-www-form-urlencoded"
                connection.request(method, path, body if method == "POST" else None, headers)
                response = connection.getresponse()
                return response.status, response.read().decode()

        renamed = f"elsewhere.invalid:{parts.port}"
        refusals = [
            ask("GET", "/"),
            ask("GET", "/?token=%C3%A9"),
            ask("GET", path, Host=renamed),
            ask("GET", path, Origin="http://127.0.0.1:1"),
            ask("POST", "/", Origin=own),
            ask("POST", path),
            ask("POST", path, Origin="null"),
            ask("POST", path, Host=renamed, Origin=f"http://{renamed}"),
        ]
        assert all(status == 403 and "Student" not in text for status, text in refusals)
        assert room.rows()["s4"]["why"] == ""
        listening = [one for one in room.server.net_connections() if one.status == "LISTEN"]
        assert [one.laddr.ip for one in listening] == ["127.0.0.1"]
        assert os.name == "nt" or not (room.graded / "review.html").stat().st_mode & 0o077
        assert ask("POST", path, Origin=own)[0] == 200 and room.rows()["s4"]["why"] == "1"

        room.type_in("s5", why="good")
        before = (room.graded / "grades.csv").read_bytes()
        assert "'good' is not a mark" in ask("POST", path, Origin=own)[1]
        assert (room.graded / "grades.csv").read_bytes() == before


def test_the_rubric_is_stored_and_reaches_the_student_and_the_class_view(room):
    room.grade()
    assert room.report.marked == 0
    grade = room.report.grades[0]
    assert [point.shown for point in grade.result.questions["product"].rubric] == [True, False]
    rows = BeautifulSoup(room.page("s1"), "html.parser").select(".outcome tbody tr")
    assert [[cell.text for cell in row.select("td")[1:]] for row in rows] == [
        ["\N{CHECK MARK} yes", "1.5"],
        ["\N{BALLOT X} no", "1.5"],
    ]
    assert "Multiplies out" in feedback_notebook(room.master, grade)
    room.review("s1", "product", "3")
    (missed,) = BeautifulSoup(room.desk().page(None, ""), "html.parser").select("#missed tr")
    assert "Uses" in missed.text and "1 of 3" in missed.text


def test_an_automatic_mark_can_be_overruled_and_one_that_is_passed_over_stays_automatic(room):
    room.review("s3", "product", "3", "Neat.")
    room.review("s4", "product", "1")
    room.grade()
    assert [grade.entered for grade in room.report.grades[2:4]] == [{}, {"product": 1}]
    assert "Neat." in room.page("s3") and "Your instructor gave" not in room.page("s3")
