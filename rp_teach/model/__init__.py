"""The estimator. The method is in `solver`: start there.

`estimator` has the public calls. It reduces the returns and their `weights` to a `problem`, takes
one of the `starts`, and runs the solver with `acceleration`. `proof` then shows that the end is the
global minimum. `literal` has the same steps with the appendix's Kronecker products.
"""
