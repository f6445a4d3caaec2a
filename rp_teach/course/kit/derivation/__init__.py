"""Marking a derivation. The checker judges each step; this judges what the steps add up to."""

from rp_teach.course.kit.derivation.marker import has_form, ideas_in, mark_derivation
from rp_teach.course.kit.derivation.readings import Attempt
from rp_teach.course.kit.derivation.route import Route
from rp_teach.course.kit.derivation.scheme import check_ideas

__all__ = ["Attempt", "Route", "check_ideas", "has_form", "ideas_in", "mark_derivation"]
