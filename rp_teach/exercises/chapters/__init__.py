"""One module for each chapter, with a list `EXERCISES`. Those named `*_code` stay off the page."""
