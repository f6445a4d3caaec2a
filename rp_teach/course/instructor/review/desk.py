"""What the review page shows, and what an entry on it does."""

from collections.abc import Sequence

from rp_teach.course.instructor.gradebook.book import Gradebook, Reading
from rp_teach.course.instructor.gradebook.grade import comment_column, number
from rp_teach.course.instructor.gradebook.journal import Change, add_to_journal
from rp_teach.course.instructor.gradebook.sheet import read_mark
from rp_teach.course.instructor.master import grade_id, role
from rp_teach.course.instructor.pages.render import TEMPLATES, write_feedback
from rp_teach.course.instructor.review.answers import Answer, answers_to, ideas_missed, like
from rp_teach.course.kit.classlist import id_key
from rp_teach.data.cells import as_text

LONGEST_COMMENT = 10_000  # A spreadsheet cuts a much longer cell short.


class Desk:
    """The class as it stands on disk. Each request makes a new one, and so sees every edit."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._take(book.read())

    def _take(self, reading: Reading) -> None:
        self._journal, self.notices = reading.journal, reading.typed.notices
        self.answers = {n: answers_to(n, reading.grades) for n in self._book.master.points}
        self._all = [answer for answers in self.answers.values() for answer in answers]

    def find(self, question: str, student: str = "") -> Answer | None:
        """Return the student's answer or, with no student, the first to look at."""
        answers = self.answers.get(question, [])
        if student:
            return next((one for one in answers if one.grade.student.id == student), None)
        return min(answers, key=lambda one: not one.waits, default=None)

    def next_waiting(self, after: Answer | None = None) -> Answer | None:
        start = self._all.index(after) + 1 if after else 0
        return next((one for one in self._all[start:] + self._all[:start] if one.waits), None)

    def enter(self, answer: Answer, versions: Sequence[str], mark: str, comment: str) -> None:
        """Give a mark and a comment to the answer, and to like ones. An empty mark takes it back.

        `versions` are those of all these answers as the page showed them.
        """
        points = answer.result.points
        given = round(read_mark(mark.strip(), points, "Mark"), 4) if mark.strip() else None
        comment = "\n".join(comment.splitlines()).strip()
        if len(comment) > LONGEST_COMMENT:
            raise ValueError(f"A comment can have at most {LONGEST_COMMENT:,} characters.")
        chosen = [one for one in self.answers[answer.name] if one.version in versions]
        if answer not in chosen or len(chosen) < len(versions):
            raise ValueError(
                "The file or the sheet has changed since this was shown. This answer now has the "
                f"mark {number(answer.mark) or 'none'} and the comment {answer.comment!r}. "
                "Save again to replace them."
            )
        add_to_journal(self._book.journal, [c for a in chosen for c in _changes(a, given, comment)])
        try:
            reading = self._book.update()
        except (OSError, ValueError) as error:  # Windows locks a sheet that is open in Excel.
            reading = self._book.read()
            reading.typed.notices.append(f"Saved, but not yet in the sheet: {error}")
        self._take(reading)
        students = [one.grade.student for one in chosen]
        changed = [grade for grade in reading.grades if grade.student in students]
        write_feedback(self._book.store.folder, self._book.master, changed)

    def page(self, answer: Answer | None, nonce: str, error: str = "") -> str:
        """Return the page of one answer or, for None, that of the whole class."""
        master = self._book.master
        cells = (cell for cell in master.notebook.cells if role(cell) in ("written", "task"))
        return TEMPLATES.get_template("review.html").render(
            title=master.title,
            titles=master.titles,
            settings=master.settings,
            models={grade_id(cell): cell for cell in cells},
            answers=self.answers,
            everyone=self._all,
            current=answer,
            alike=like(answer, self.answers[answer.name]) if answer else [],
            comments=self._comments(answer.name) if answer else [],
            missed=ideas_missed(self._all),
            notices=self.notices,
            error=error,
            nonce=nonce,
        )

    def _comments(self, name: str) -> list[str]:
        """Return the comments on a question in the order of first use, so each keeps its key."""
        used = {as_text(one.comment): one.comment for one in self.answers[name] if one.comment}
        earlier = [str(one.after) for one in self._journal if one.column == comment_column(name)]
        return [used[text] for text in dict.fromkeys([*earlier, *used]) if text in used]


def _changes(answer: Answer, mark: float | None, comment: str) -> list[Change]:
    grade, name, column = answer.grade, answer.name, comment_column(answer.name)
    student, changes = id_key(grade.student.id), []
    if mark != answer.mark:  # An automatic mark that is left as it is stays automatic.
        after = "" if mark is None else mark
        changes.append(Change(student, name, grade.entered.get(name, ""), after, answer.file))
    if comment != answer.comment:
        changes.append(Change(student, column, grade.text.get(column, ""), as_text(comment)))
    return changes
