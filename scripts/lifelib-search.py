"""The job of `gpulife search`, done with python-lifelib on one core, for comparison. Prints soups a second."""

import collections
import random
import sys
import time

import lifelib

soups = int(sys.argv[1])
tree = lifelib.load_rules("b3s23").lifetree(n_layers=1)
random.seed(1)
objects: collections.Counter[str] = collections.Counter()
began = time.perf_counter()
for _ in range(soups):
    rows = ("".join(random.choice("bo") for _ in range(16)) for _ in range(16))
    pattern = tree.pattern("$".join(rows) + "!")
    populations = [-1, -2, pattern.population]
    while len(set(populations[-3:])) > 1 and len(populations) < 1000:
        pattern = pattern[120]
        populations.append(pattern.population)
    for part in (pattern + pattern[1]).components():
        piece = part & pattern
        # A part of a larger object is not periodic alone, and asking for its code would take for ever.
        if piece.nonempty() and piece[4].population == piece.population:
            objects[piece.apgcode if piece[4].centre() == piece.centre() else "other"] += 1
print(f"{soups / (time.perf_counter() - began):.0f} soups a second; commonest: {objects.most_common(3)}")
