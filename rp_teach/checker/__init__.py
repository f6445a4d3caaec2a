"""Decide matrix identities for every size. Nothing here uses the estimator."""
