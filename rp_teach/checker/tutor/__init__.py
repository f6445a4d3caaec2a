"""The tutor: derivations as a teacher would write them, one named rule a line.

Nothing here is trusted. What it finds is shown only after the checker has proved every line.

1. `lines` says which changes to a line are free, and `rules` names the others.
2. `stepper` applies the rules in a fixed order, and `routes` does so from both ends of a claim.
3. `plans` chooses what to derive, and `worked` writes it out.
"""
