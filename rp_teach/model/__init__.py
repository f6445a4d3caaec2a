"""The estimator: its weights, its solver and the proof that a fit is the best."""
