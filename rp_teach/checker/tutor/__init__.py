"""The tutor: derivations as a teacher would write them, one named rule a line.

Nothing here is trusted. What it finds is shown only after the checker has proved every line.

1. `lines` says which changes to a line are free, and `rules` names the others.
2. `stepper` applies the rules in a fixed order, and `routes` does so from both ends of a claim.
3. `plans`, `gradients` and `solving` choose what to derive, and `worked` writes it out.
4. `guide` gives the next step, and the rules that a student's step uses. `mistakes` has wrong ones.
5. `ideas` groups rules as a teacher counts them, and `leaps` and `between` tell working from bluff.
"""
