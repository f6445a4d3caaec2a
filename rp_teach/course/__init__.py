"""Assignments. Notebooks import the `kit`; only the instructor runs what is in `instructor`."""

from rp_teach.course.kit.marks import CheckFailed
from rp_teach.course.kit.questions import Assignment, close

__all__ = ["Assignment", "CheckFailed", "close"]
