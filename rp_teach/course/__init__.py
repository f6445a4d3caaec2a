"""Assignments: the kit that their notebooks import, and the instructor's release and grading.

Only the kit is imported here, so students need none of the `course` extra.
"""

from rp_teach.course.kit import Assignment, close
from rp_teach.course.marks import CheckFailed

__all__ = ["Assignment", "CheckFailed", "close"]
