"""The grader's results and the instructor's entries, put together."""
