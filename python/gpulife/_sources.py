"""What a pattern or a simulation can start from, and the grid that it then has."""

import errno
import inspect
import os
import pathlib
import re
import traceback
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._values import Area, Edges, Path, Shade, Size, checked_size, whole_number

#: A grid goes by Golly's suffix for it, such as ``T640,480``.
PLANE = ""

#: The rows of RLE on one line, with or without a header.
ONE_LINE_OF_RLE = re.compile(r"\s*x\s*=.*|[\d\sbo$.p-yA-X]*!\s*")


class Notice(UserWarning):
    """Something had to be changed or left out, in a file that was read or written."""


def warn(notice: str) -> None:
    """Warns at the line of the user's that led here."""
    frames = enumerate(traceback.walk_stack(inspect.currentframe()), 1)
    level = next((level for level, (frame, _) in frames if frame.f_globals.get("__package__") != __package__), 1)
    warnings.warn(notice, Notice, stacklevel=level)


@dataclass(frozen=True)
class Soup:
    """Random cells. A seed gives the same ones on every engine and machine, and as ``gpulife run --soup``.

    `size` is ``(width, height)``, or one int for a square. A `Simulation` makes the cells inside its engine, so a soup
    can be far larger than an array could.
    """

    size: Size
    density: float = 0.5
    seed: int = 1

    def __post_init__(self) -> None:
        checked_size("size", self.size)
        whole_number("seed", self.seed)
        if not 0 <= self.density <= 1:
            raise ValueError(f"density must be from 0 to 1, not {self.density}")


class HasDocument:
    """What this module needs to know of a `Pattern`."""

    _document: _native.Document


Array: TypeAlias = NDArray[np.generic] | Sequence[Sequence[int]]

#: An array of states, a `Pattern`, a `Soup`, a path, or text: a built-in pattern's name, an apgcode or a whole file.
Source: TypeAlias = Array | HasDocument | Soup | Path

NativeSoup: TypeAlias = tuple[Area, float, int]


def load(
    source: Source,
    rule: _native.Rule | None,
    edges: Edges | None,
    size: Size | None,
    alive: Shade | None,
    *,
    wraps: bool,
) -> tuple[_native.Document, NativeSoup | None]:
    """The cells of `source`, or the soup that is still to be made. With `wraps`, an array or a soup gets a torus."""
    if alive not in (None, "white", "black"):
        raise ValueError(f"alive must be 'white' or 'black', not {alive!r}")
    suffix = None if rule is None else rule.grid
    sides = None if size is None else checked_size("size", size)
    soup = None
    if isinstance(source, str | os.PathLike):
        # A reader that knows the grid places the cells on it as Golly does.
        known = None if sides is None and edges in ("wrap", "dead") else _grid(edges, sides, suffix)
        document, wraps = _read(source, rule, known, alive), False
        for notice in document.notices:
            warn(notice)
    elif isinstance(source, HasDocument):
        document, wraps = source._document.under(rule), False
    elif isinstance(source, Soup):
        width, height = checked_size("size", source.size)
        area = (-(width // 2), -(height // 2), width, height)
        document, soup = _native.Document().under(rule).with_frame(area), (area, source.density, source.seed)
    else:
        document = _from_array(source, rule)

    if wraps and edges is None and suffix is None:
        edges = "wrap"
    if sides is None and edges in ("wrap", "dead") and (own := document.grid or document.frame):
        x, y, *_ = own
        sides = own[2:]
        if document.grid is None and soup is None and (x, y) != (0, 0):
            # The grid is made to fit the frame, so the frame's place does not matter.
            document = document.translated(-x, -y).with_frame((0, 0, *sides))
    grid = _grid(edges, sides, suffix)
    if grid is None:
        return document, soup
    # An engine makes a soup as it holds cells. Where those are inverted, the soup has to come as an array instead.
    if soup is not None and document.with_frame(None).on_grid(grid).is_inverted:
        document, soup = document.with_soup(soup), None
    placed = document.on_grid(grid)
    for notice in placed.notices:
        warn(notice)
    return placed, soup


def load_whole(source: Source, rule: _native.Rule | None, alive: Shade | None = None) -> _native.Document:
    """The cells of `source` on its own grid, with a soup's made."""
    document, soup = load(source, rule, None, None, alive, wraps=False)
    return document if soup is None else document.with_soup(soup)


def _grid(edges: Edges | None, size: tuple[int, int] | None, suffix: str | None) -> str | None:
    """The grid that the arguments ask for, if any. `suffix` is one that was written after the rule."""
    if edges not in (None, "wrap", "dead", "none"):
        raise ValueError(f"edges must be 'wrap', 'dead' or 'none', not {edges!r}")
    if edges is None and size is None:
        return suffix
    if edges == "none":
        if size is not None:
            raise ValueError("edges='none' is the unbounded plane, which has no size")
        grid = PLANE
    elif size is None:
        raise ValueError(f"edges={edges!r} needs a size, such as size=256")
    else:
        grid = f"{'P' if edges == 'dead' else 'T'}{size[0]},{size[1]}"
    if suffix not in (None, grid):
        raise ValueError("the rule's grid suffix and size or edges give different grids; use one or the other")
    return grid


def _read(source: Path, rule: _native.Rule | None, grid: str | None, alive: Shade | None) -> _native.Document:
    """A file wins over a name in the library, as on the command line."""
    text, is_white_alive = os.fspath(source), None if alive is None else alive == "white"
    if not isinstance(source, str):
        return _native.Document.from_file(text, rule, grid, is_white_alive)
    if "\n" in text or "\r" in text or ONE_LINE_OF_RLE.fullmatch(text):
        return _native.Document.from_text(text, rule, grid)
    # A pattern in a zip archive has a file among its parents.
    if any(os.path.isfile(path) for path in (pathlib.PurePath(text), *pathlib.PurePath(text).parents)):
        return _native.Document.from_file(text, rule, grid, is_white_alive)
    if (found := _native.Document.from_name(text, rule, grid)) is not None:
        return found
    nearest = _native.nearest_in_library(text)
    hint = f"did you mean {nearest!r}?" if nearest else "gpulife.library() lists the built-in ones"
    raise FileNotFoundError(errno.ENOENT, f"there is no file or built-in pattern called {text!r}; {hint}")


def _from_array(source: Array, rule: _native.Rule | None) -> _native.Document:
    if type(source) is not np.ndarray and np.ma.is_masked(np.ma.asanyarray(source)):
        raise ValueError("the array has masked cells, which have no state; `array.filled(0)` makes them dead")
    array = np.asarray(source)
    if array.ndim == 0:
        raise TypeError(f"cells come from an array, a Pattern, a Soup, a path or text, not {type(source).__name__}")
    if array.ndim != 2:
        raise ValueError(f"an array of cells has two dimensions, [y, x], and this one's shape is {array.shape}")
    if array.dtype.kind not in "biu":
        raise TypeError(f"an array of cells has integers or booleans, not {array.dtype}; pass `array != 0` for Life")
    # As unsigned, a negative number is a huge one, so one pass finds both kinds of mistake.
    unsigned = array.view(array.dtype.str.replace(array.dtype.kind, "u"))
    if array.dtype.kind != "b" and array.dtype != np.uint8 and unsigned.max(initial=0) > _highest_state(array):
        raise _bad_cell(array, unsigned, "a state is from 0 to 255")
    # Cells are cheaper to transpose as bits than as bytes.
    is_transposed = abs(array.strides[0]) < abs(array.strides[1])
    states = np.ascontiguousarray(unsigned.T if is_transposed else unsigned, dtype=np.uint8)
    if array.dtype.kind == "b" and states.max(initial=0) > 1:
        # Any byte but 0 is true, and Pillow's is 255.
        states = np.minimum(states, 1)
    document = _native.Document.from_array(states, is_transposed)
    try:
        return document.under(rule)
    except ValueError as error:
        raise _bad_cell(array, unsigned, str(error)) from None


def _highest_state(array: NDArray[np.generic]) -> int:
    return 127 if array.dtype == np.int8 else 255


def _bad_cell(array: NDArray[np.generic], unsigned: NDArray[np.generic], problem: str) -> ValueError:
    y, x = np.unravel_index(unsigned.argmax(), array.shape)
    return ValueError(f"array[{y}, {x}] is {array[y, x]}: {problem}. For just live and dead cells, pass `array != 0`")
