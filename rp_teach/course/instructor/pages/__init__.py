"""The HTML pages that grading writes."""
