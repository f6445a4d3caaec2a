"""A small class that goes through the instructor's loop."""

import ast
import csv
import shutil
import zipfile
from pathlib import Path

import nbformat

from rp_teach.cli import main
from rp_teach.course.instructor.folder import Course, init
from rp_teach.course.instructor.gradebook.book import Gradebook
from rp_teach.course.instructor.grading import grade
from rp_teach.course.instructor.master import grade_id, role
from rp_teach.course.instructor.release import copy_path, release
from rp_teach.course.instructor.review.desk import Desk

TINY = Path(__file__).parents[1] / "course" / "tiny.ipynb"
TRUST = [] if shutil.which("bwrap") else ["--trusted"]


def reworded(source):
    """Return code that does the same and reads otherwise, since a pasted solution is held."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.Return):
            node.value = ast.Subscript(ast.List([node.value]), ast.Constant(0))
    return ast.unparse(tree)


def zipped(path, files, time=(2026, 3, 1, 12, 0, 0)):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            text = nbformat.writes(content) if isinstance(content, dict) else content
            archive.writestr(zipfile.ZipInfo(name, time), text, zipfile.ZIP_DEFLATED)
    return path


def read_rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def write_rows(path, rows):
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    with open(path, "w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows.values())


class Classroom:
    """A course folder with a fixed secret, in which one assignment has been released."""

    def __init__(self, folder, assignment="tiny", ids=("s1", "s2", "s3")):
        self.path, self.inbox, self.ids = folder / "course", folder / "inbox", list(ids)
        init(self.path)
        (self.path / "source" / "tiny").mkdir(parents=True)
        shutil.copy(TINY, self.path / "source" / "tiny")
        (self.path / "secret.txt").write_text("a secret for tests")
        rows = "".join(f"{one},Student {one.upper()}\n" for one in ids)
        (self.path / "roster.csv").write_text(f"id,name\n{rows}", encoding="utf-8")
        self.assignment = assignment
        self.graded = self.path / "graded" / self.master.name
        self.inbox.mkdir()
        release(self.course, self.master)

    @property
    def course(self):
        return Course.open(self.path)

    @property
    def master(self):
        return self.course.master(self.assignment)

    def student(self, student_id):
        return next(one for one in self.course.students() if one.id == student_id)

    def blank(self, student_id):
        return nbformat.read(copy_path(self.course, self.master, self.student(student_id)), 4)

    def solved(self, student_id, notebook=None, pasted=False):
        notebook = notebook or self.blank(student_id)
        for cell in self.master.notebook.cells:
            if role(cell) == "answer":
                self.answer(
                    notebook, grade_id(cell), cell.source if pasted else reworded(cell.source)
                )
            elif role(cell) == "written":
                self.answer(notebook, grade_id(cell), "Here is what I think.")
        return notebook

    @staticmethod
    def answer(notebook, cell_id, source):
        next(cell for cell in notebook.cells if grade_id(cell) == cell_id).source = source
        return notebook

    def edit_master(self, old, new):
        path = self.course.assignments()[self.master.name]
        notebook = nbformat.read(path, 4)
        assert any(old in cell.source for cell in notebook.cells)
        for cell in notebook.cells:
            cell.source = cell.source.replace(old, new)
        nbformat.write(notebook, path)

    def command(self, action, *words):
        """Run `rp-teach course ACTION DIR ASSIGNMENT ...`, and return its exit status."""
        options = ["--jobs", "1", *TRUST] if action in ("grade", "export") else []
        return main(["course", action, str(self.path), self.assignment, *map(str, words), *options])

    def rows(self):
        return read_rows(self.graded / "grades.csv")

    def type_in(self, student_id, **cells):
        rows = self.rows()
        rows[student_id] |= cells
        write_rows(self.graded / "grades.csv", rows)

    def page(self, student_id):
        return (self.graded / f"feedback/{student_id}.html").read_text(encoding="utf-8")

    def desk(self):
        return Desk(Gradebook(self.course, self.master))

    def review_pages(self):
        """Return the review's page of every answer that waits."""
        desk = self.desk()
        answers = (one for answers in desk.answers.values() for one in answers)
        return "".join(desk.page(one, "") for one in answers if one.waits)

    def review(self, student_id, question, mark, comment=""):
        desk = self.desk()
        answer = desk.find(question, student_id)
        desk.enter(answer, [answer.version], mark, comment)

    def hand_in(self, notebooks):
        for student_id, notebook in notebooks.items():
            nbformat.write(notebook, self.inbox / f"{student_id}.ipynb")

    def grade(self, notebooks=(), **options):
        """Hand in and grade. Return each student's result, and keep the report."""
        self.hand_in(dict(notebooks))
        options = {"jobs": 1, "trusted": not shutil.which("bwrap")} | options
        self.report = grade(self.course, self.master, self.inbox, **options)
        return {one.student.id: one.result for one in self.report.grades}
