"""Marking a derivation. The checker judges each step; this judges what the steps add up to."""

from rp_teach.course.kit.derivation.marker import has_form, mark_derivation

__all__ = ["has_form", "mark_derivation"]
