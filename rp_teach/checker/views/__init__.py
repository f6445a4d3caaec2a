"""A verdict as plain text and as typeset HTML. Both show the same facts."""
