"""One sheet for the whole term."""

from rp_teach.course.instructor.gradebook.grade import Grade, number
from rp_teach.course.instructor.gradebook.sheet import as_csv


def term_sheet(assignments: dict[str, list[Grade]]) -> bytes:
    """Return each student's totals. One that is not final is empty, and `open` says why."""
    possible = [sum(grades[0].points.values()) for grades in assignments.values()]
    table = [
        ["id", "name", *assignments, "total", "open"],
        ["", "Points Possible", *map(number, possible), number(sum(possible)), ""],
    ]
    for grades in zip(*assignments.values(), strict=True):
        student, finals = grades[0].student, [grade.final for grade in grades]
        given = [final for final in finals if final is not None]
        total = number(round(sum(given), 2)) if given else ""
        unsettled = [
            f"{name}: {grade.status}"
            for name, grade in zip(assignments, grades, strict=True)
            if grade.final is None
        ]
        table.append([student.id, student.name, *map(number, finals), total, "; ".join(unsettled)])
    return as_csv(table, "utf-8-sig")
