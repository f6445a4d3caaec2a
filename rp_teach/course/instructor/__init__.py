"""What only the instructor runs: release, grading and export. It needs the `course` extra."""
