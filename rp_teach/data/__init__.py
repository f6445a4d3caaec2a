"""Returns to fit: the example portfolios, and readers for your own files."""
