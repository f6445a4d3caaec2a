"""A Sphinx extension for what the site does differently from JupyterLab."""
