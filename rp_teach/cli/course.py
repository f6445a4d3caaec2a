"""`rp-teach course`: release assignments, grade them, and return the marks.

Each action imports what it needs, so that a missing `course` extra gets a message.
"""

from __future__ import annotations

import argparse
import contextlib
import shlex
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rp_teach.course.instructor.folder import Course
    from rp_teach.course.instructor.grading import Report
    from rp_teach.course.instructor.master import Master


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    parsers = {}
    for action in (_init, _verify, _release, _grade, _review, _choose, _export, _term):
        name = action.__name__.removeprefix("_")
        one = parsers[name] = actions.add_parser(
            name, help=action.__doc__, description=action.__doc__
        )
        one.set_defaults(action=action)
        one.add_argument("course", type=Path, metavar="DIR", help="your private course folder")
        if action not in (_init, _term):
            one.add_argument("assignment", metavar="ASSIGNMENT", help="its name, or its number")
        if action in (_grade, _review, _export, _term):
            one.add_argument(
                "--trusted",
                action="store_true",
                help="use no sandbox: submissions can then read and change all your files",
            )
            one.add_argument("--jobs", type=int, default=-1, help="cores to use (default: all)")
        if action in (_grade, _export):
            one.add_argument(
                "--worksheet", type=Path, metavar="FILE", help="this assignment's, from Moodle"
            )
    parsers["release"].add_argument(
        "--shared", action="store_true", help="write one notebook for the whole class"
    )
    parsers["grade"].add_argument(
        "source", type=Path, nargs="?", metavar="FOLDER", help="a folder or a zip of new files"
    )
    parsers["review"].add_argument("--port", type=int, default=0, help="(default: any free one)")
    parsers["review"].add_argument(
        "--no-browser", action="store_true", help="only print the page's address"
    )
    parsers["choose"].add_argument("student", metavar="ID")
    parsers["choose"].add_argument(
        "file", nargs="?", metavar="FILE", help='its code or name; "latest" undoes a choice'
    )
    parsers["export"].add_argument(
        "--to", required=True, type=str.lower, choices=["canvas", "moodle"]
    )
    parsers["export"].add_argument(
        "--column", metavar="TITLE", help="the assignment's title in Canvas (default: its name)"
    )


def run(args: argparse.Namespace) -> int:
    try:
        return args.action(args)
    except ModuleNotFoundError as error:
        raise ValueError(
            f"{error.name} is not installed. Running a course needs the `course` extra: "
            'in a clone of rp-teach, run pip install ".[course]"'
        ) from error


def _init(args: argparse.Namespace) -> int:
    """Write editable masters, an example roster and a secret. Nothing is overwritten."""
    from rp_teach.course.instructor.folder import init

    written, kept = init(args.course)
    for verb, paths in [("wrote", written), ("kept", kept)]:
        for path in sorted(paths):
            print(verb, path)
    print(f"Put your class in {args.course / 'roster.csv'}, and keep this folder private.")
    return 0


def _verify(args: argparse.Namespace) -> int:
    """Check that the master's solutions earn every automatic mark, for every student."""
    from tqdm import tqdm

    from rp_teach.course.instructor.marking.reference import faults

    course, master = _open(args)
    students = course.students()
    found = [
        f"{student.id}, {fault}"
        for student in tqdm(students, "Verifying", unit="student")
        for fault in faults(master, course.seed(master, student))
    ]
    print("\n\n".join(found) or f"The solutions earn every automatic mark for all {len(students)}.")
    return 1 if found else 0


def _release(args: argparse.Namespace) -> int:
    """Write a copy of the assignment for each student on the roster, or one that they share."""
    from rp_teach.course.instructor.release import release

    course, master = _open(args)
    _show_names(course, every=True)
    done = release(course, master, args.shared)
    for path in done.kept:
        print(f"kept {path}: it has been edited. Move it away to get a new copy.")
    if done.changed:
        print(f"The questions have changed, so send new copies to: {', '.join(done.changed)}")
    if not args.shared:
        print(f"{len(done.current)} copies are in {course.path / 'release' / master.name}")
    elif done.current:
        print(f"Post this for the whole class: {done.current[0]}")
    if master.data_files():
        print("The folder data/ beside a notebook goes with it.")
    return 0


def _grade(args: argparse.Namespace) -> int:
    """Mark the submissions. Write grades.csv, and a feedback page for each student."""
    course, master = _open(args)
    _show_names(course)
    report = _graded(args, course, master)
    _say(report.problems)
    print(f"Marked {report.marked} new or changed submissions.")
    for status, count in Counter(one.status for one in report.grades).most_common():
        print(f"{count:5} {status}")
    print(f"Sheet:    {report.folder / 'grades.csv'}")
    print(f"To mark:  rp-teach course review {shlex.quote(str(args.course))} {master.name}")
    print(f"Feedback: {report.folder / 'feedback'}")
    return 0


def _review(args: argparse.Namespace) -> int:
    """Mark what waits, on a page in your browser. Each entry is saved at once in grades.csv."""
    import asyncio

    from rp_teach.course.instructor.gradebook.book import Gradebook
    from rp_teach.course.instructor.review.server import serve

    def tell(address: str) -> None:
        print(f"Review at {address}\nEach entry is saved at once. Ctrl+C ends this.", flush=True)

    if not 0 <= args.port < 2**16:
        raise ValueError(f"--port is {args.port}, and a port is a number up to 65535.")
    course, master = _open(args)
    _say(_news(_graded(args, course, master)))
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(serve(Gradebook(course, master), args.port, not args.no_browser, tell))
    return 0


def _choose(args: argparse.Namespace) -> int:
    """List every file that a student has handed in, or say which of them stands."""
    from rp_teach.course.instructor.intake.choice import choose
    from rp_teach.course.instructor.intake.records import Records

    _say(choose(Records(*_open(args)), args.student, args.file))
    print("The file with the star stands." + " Grade again to mark it." * bool(args.file))
    return 0


def _export(args: argparse.Namespace) -> int:
    """Write the marks and the feedback as Canvas or Moodle imports them."""
    from rp_teach.course.instructor.export import canvas, moodle
    from rp_teach.course.instructor.intake.worksheet import has_worksheet

    course, master = _open(args)
    if not any(master.points.values()):
        raise ValueError(f"{master.name} has no points, so it has no marks to export.")
    report = _graded(args, course, master)
    if args.to == "canvas":
        bundle = canvas.export(master, report.grades, args.column or master.name)
    else:
        bundle = moodle.export(master, report.grades, course.columns, has_worksheet(course, master))
    marks, feedback = bundle.write(report.folder / "export", args.to)
    _say([*_news(report), *bundle.notices])
    print(f"1. Upload the marks of {bundle.marks} of {len(report.grades)} students: {marks}")
    if bundle.feedback:
        print(f"2. Upload the feedback of {len(bundle.feedback)}: {feedback}")
    return 0


def _term(args: argparse.Namespace) -> int:
    """Write one sheet with every student's total in every graded assignment."""
    from rp_teach.course.instructor.export.bundle import left_out
    from rp_teach.course.instructor.export.term import term_sheet
    from rp_teach.course.instructor.files import write_keeping
    from rp_teach.course.instructor.folder import Course

    course, grades = Course.open(args.course), {}
    for name in course.assignments():
        if (course.path / "graded" / name).exists():
            report = _graded(args, course, course.master(name))
            _say(f"{name}: {line}" for line in [*_news(report), *left_out(report.grades)])
            grades[name] = report.grades
    if not grades:
        raise ValueError(f"No assignment in {course.path} is graded yet.")
    write_keeping(course.path / "graded" / "term.csv", term_sheet(grades))
    print(f"Sheet: {course.path / 'graded' / 'term.csv'}")
    return 0


def _open(args: argparse.Namespace) -> tuple[Course, Master]:
    from rp_teach.course.instructor.folder import Course

    course = Course.open(args.course)
    return course, course.master(args.assignment)


def _graded(args: argparse.Namespace, course: Course, master: Master) -> Report:
    from rp_teach.course.instructor.grading import grade
    from rp_teach.course.instructor.intake.worksheet import keep_worksheet

    if worksheet := getattr(args, "worksheet", None):
        keep_worksheet(course, master, worksheet)
    source = getattr(args, "source", None)
    return grade(course, master, source, args.trusted, args.jobs, progress=True)


def _news(report: Report) -> list[str]:
    """Leave out the notes on students that `grade` has shown, unless something was marked."""
    return report.problems if report.marked else report.notices


def _show_names(course: Course, every: bool = False) -> None:
    """Print names as they were read: no program can be sure of a CSV file's encoding."""
    names = [student.name or student.id for student in course.students()]
    if shown := [name for name in names if every or not name.isascii()]:
        which = "Names" if len(shown) == len(names) else "Names with accents,"
        _say([f"{which} as read from {course.roster.name}: {'; '.join(shown)}"])
    if not "".join(names).isascii():
        print("If a name is garbled, save the roster as CSV UTF-8, or as .xlsx.")


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        print("".join(c if c.isprintable() else "?" for c in line))
