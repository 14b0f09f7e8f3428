"""Keeps what long work has found when an exception, such as Ctrl-C's, ends it."""

from collections.abc import Callable
from typing import TypeVar

Native = TypeVar("Native")
Result = TypeVar("Result")


def keeping_partial(work: Callable[[list[Native]], None], wrap: Callable[[Native], Result]) -> Result:
    """The result that `work` appends to its list. An exception takes any result so far with it, as `partial`."""
    results: list[Native] = []
    try:
        work(results)
        return wrap(results[0])
    except BaseException as error:
        if results:
            note = "What was found so far is this exception's `partial`: at a prompt, `sys.last_value.partial`."
            vars(error).update(partial=wrap(results[0]), __notes__=[note])
        raise
