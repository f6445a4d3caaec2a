"""A small class that goes through the instructor's loop."""

import shutil
from pathlib import Path

import nbformat

from rp_teach.course.instructor.folder import Course, init
from rp_teach.course.instructor.grading import grade
from rp_teach.course.instructor.master import grade_id, role
from rp_teach.course.instructor.release import copy_path, release

TINY = Path(__file__).parents[1] / "course" / "tiny.ipynb"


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

    def solved(self, student_id):
        notebook = self.blank(student_id)
        for cell in self.master.notebook.cells:
            if role(cell) == "answer":
                self.answer(notebook, grade_id(cell), cell.source)
            elif role(cell) == "written":
                self.answer(notebook, grade_id(cell), "Here is what I think.")
        return notebook

    @staticmethod
    def answer(notebook, cell_id, source):
        next(cell for cell in notebook.cells if grade_id(cell) == cell_id).source = source
        return notebook

    def hand_in(self, notebooks):
        for student_id, notebook in notebooks.items():
            nbformat.write(notebook, self.inbox / f"{student_id}.ipynb")

    def grade(self, notebooks=(), **options):
        """Hand in and grade. Return each student's result, and keep the report."""
        self.hand_in(dict(notebooks))
        options = {"jobs": 1, "trusted": not shutil.which("bwrap")} | options
        self.report = grade(self.course, self.master, self.inbox, **options)
        return {one.student.id: one.result for one in self.report.grades}
