"""Check the displays of a LaTeX or Markdown file, with the givens that its comments state."""
