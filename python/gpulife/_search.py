"""Soup search."""

import json

from . import _native
from ._partial import keeping_partial
from ._pattern import Pattern, pattern_of
from ._values import Engine, Path, checked_options, checked_rule, whole_number


class Findings:
    """What `search` has found.

    Attributes:
        soups: How many were run.
        objects: How many there were of each, by apgcode, the commonest first.
        unfinished: How many soups never ended, as "grows" or "undecided".
        undecided: The numbers of the soups that were given up, up to the first thousand.
        first_seen: For each key of `objects` and `unfinished`, the number of the first soup that had it.
        samples: For each key of `objects`, the numbers of the first ten soups that had it.
        longest_lived: The numbers of ten soups, with the generations that each lasted.
    """

    def __init__(self, found: _native.Findings) -> None:
        self._native = found
        figures = json.loads(found.to_json())
        self.soups: int = figures["soups"]
        self.objects: dict[str, int] = dict(sorted(figures["objects"].items(), key=lambda item: -item[1]))
        self.unfinished: dict[str, int] = figures["unfinished"]
        self.undecided: list[int] = figures["undecided"]
        self.first_seen: dict[str, int] = figures["first_seen"]
        self.samples: dict[str, list[int]] = figures["samples"]
        self.longest_lived: dict[int, int] = {one["soup"]: one["generations"] for one in figures["longest_lived"]}

    def soup(self, number: int) -> Pattern:
        """The soup with this number."""
        return pattern_of(self._native.soup(whole_number("number", number)))

    def to_json(self) -> str:
        """The text of a result file, as ``gpulife search -o`` writes it."""
        return self._native.to_json()

    def __repr__(self) -> str:
        return f"<gpulife.Findings: {sum(self.objects.values()):,} objects from {self.soups:,} soups>"


def search(
    soups: int,
    rule: Path = "B3/S23",
    *,
    seed: int | None = None,
    root: str | None = None,
    symmetry: str = "C1",
    engine: Engine = "auto",
    adapter: int | str | None = None,
    threads: int | None = None,
) -> Findings:
    """Runs so many random soups of 16x16 to their ends, and counts what they leave. No engine changes the counts.

    `seed` says which soups, and is 1 by default. With `root` they are apgsearch's instead: the id of each is that text
    and its number. `symmetry` is one of Catagolue's, such as "D2_+1". The rest is as for a `Simulation`.

    After Ctrl-C, the findings of the soups that were finished are the exception's `partial`.

    >>> list(search(100).objects)[:2]
    ['xs4_33', 'xp2_7']
    """
    if seed is not None and root is not None:
        raise ValueError("seed and root both say which soups; give one of them")
    soups, seed = whole_number("soups", soups, 1), whole_number("seed", 1 if seed is None else seed)
    options = checked_options(engine, adapter, None, threads)
    return keeping_partial(
        lambda results: _native.search(results, soups, seed, root, symmetry, checked_rule(rule), options), Findings
    )
