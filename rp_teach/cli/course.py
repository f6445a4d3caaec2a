"""`rp-teach course`: make a course folder, release an assignment, and grade it."""

import argparse
from collections import Counter
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    for action in (_init, _verify, _release, _grade):
        name = action.__name__.removeprefix("_")
        one = actions.add_parser(name, help=action.__doc__, description=action.__doc__)
        one.set_defaults(action=action)
        one.add_argument("course", type=Path, metavar="DIR", help="your private course folder")
        if action is not _init:
            one.add_argument("assignment", metavar="ASSIGNMENT", help="its name, or its number")
        if action is _grade:
            one.add_argument("source", type=Path, metavar="FOLDER", help="a folder or a zip")
            one.add_argument(
                "--trusted",
                action="store_true",
                help="use no sandbox: submissions can then read and change all your files",
            )
            one.add_argument("--jobs", type=int, default=-1, help="cores to use (default: all)")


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

    from rp_teach.course.instructor.folder import Course
    from rp_teach.course.instructor.marking import mark_reference

    course = Course.open(args.course)
    master, students = course.master(args.assignment), course.students()
    faults = [
        f"{student.id}, {name}: {result.earned:g} of {result.points:g}\n{result.message}"
        for student in tqdm(students, "Verifying", unit="student")
        for name, result in mark_reference(master, course.seed(master, student)).items()
        if result.earned < round(result.points, 2)
    ]
    print(
        "\n\n".join(faults) or f"The solutions earn every automatic mark for all {len(students)}."
    )
    return 1 if faults else 0


def _release(args: argparse.Namespace) -> int:
    """Write a copy of the assignment for each student on the roster."""
    from rp_teach.course.instructor.folder import Course
    from rp_teach.course.instructor.release import release

    course = Course.open(args.course)
    master = course.master(args.assignment)
    current, kept, changed = release(course, master)
    for path in kept:
        print(f"kept {path}: it has been edited. Move it away to get a new copy.")
    if changed:
        print(f"The questions have changed, so send new copies to: {', '.join(changed)}")
    print(f"{len(current)} copies are in {course.path / 'release' / master.name}")
    return 0


def _grade(args: argparse.Namespace) -> int:
    """Mark the submissions. Write grades.csv, and a feedback page for each student."""
    from rp_teach.course.instructor.folder import Course
    from rp_teach.course.instructor.grading import grade

    course = Course.open(args.course)
    master = course.master(args.assignment)
    report = grade(course, master, args.source, args.trusted, args.jobs, progress=True)
    for problem in report.problems:
        print("".join(c if c.isprintable() else "?" for c in problem))
    print(f"Marked {report.marked} new or changed submissions.")
    for status, count in Counter(one.status for one in report.grades).most_common():
        print(f"{count:5} {status}")
    print(f"Sheet:    {report.folder / 'grades.csv'}")
    print(f"To mark:  {report.folder / 'review.html'}")
    print(f"Feedback: {report.folder / 'feedback'}")
    return 0
