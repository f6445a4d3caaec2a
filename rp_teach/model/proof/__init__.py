"""The proof that a fit is the global minimum (Chapter 12). The solver itself needs none of it.

`bound` gives one lower bound, `boxes` branches on it, `search` runs the whole proof, and
`certificate` gives the verdict. `secular` and `reduction` only make that faster.
"""
