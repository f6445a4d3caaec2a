"""Offer damaged certificates for false claims. Usage: certificate_fuzz.py [FOR_EACH_CLAIM]"""

import sys
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.damage import offer_damaged

answers = offer_damaged(Random(1), int(sys.argv[1]) if sys.argv[1:] else 1_000)
print(f"{answers[False]:,} refused, {answers[True]:,} accepted")
sys.exit(answers[True])
