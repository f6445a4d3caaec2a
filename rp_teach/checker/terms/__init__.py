"""Sizes, expressions, properties and claims: what the reader, the kernel and the examples share."""
