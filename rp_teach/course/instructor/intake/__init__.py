"""From a download to the one file that stands for each student. Every file is kept."""
