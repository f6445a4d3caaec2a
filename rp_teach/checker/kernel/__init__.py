"""The kernel: it replays a certificate, and nothing else makes a claim `proved`.

It does no search and imports no tactic. Read it in this order: `scalars`, `alphabet`, `graphs` and
`forms` (the normal form), `symbols` and `binding` (functions, sums and expectations), `expansion`
(from expressions to forms), `problem` (what is given and what is asked), `lemmas` (the textbook
facts) and `replay`. It trusts `terms` and `operators` for what an expression and a property mean.
"""
