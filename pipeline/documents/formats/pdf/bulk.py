"""pdfium's functions, called for many characters or objects at once.

A long report has millions of each. With addresses as plain integers and results written straight into an array,
the loop runs in C and takes a third of the time.
"""

import ctypes
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import DTypeLike, NDArray


def address_of(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def each(function: Any, *arguments: Iterable[int]) -> list[Any]:
    """What it returns for each set of arguments. A pointer is an address, or None."""
    return list(map(_on_addresses(function.__name__), *arguments))


def fetched(
    function: Any, *arguments: Sequence[int] | int, values: int, kind: DTypeLike, failing: Sequence[int] | int = 0
) -> NDArray[Any]:
    """A row for each call, of what it writes through its last pointers: one to a structure, or one to each value.

    An argument that is one number is the same in every call. A call that fails leaves the row `failing`.
    """
    count = min(len(argument) for argument in arguments if not isinstance(argument, int))
    rows = np.full((count, values), failing, kind)
    start, step = rows.ctypes.data, values * rows.itemsize
    pointers = len(function.argtypes) - len(arguments)
    outputs = (range(start + place * rows.itemsize, start + count * step, step) for place in range(pointers))
    each(function, *(repeat(given) if isinstance(given, int) else given for given in arguments), *outputs)
    return rows


@cache
def _on_addresses(name: str) -> Callable[..., Any]:
    function = getattr(pdfium, name)
    kinds = (function.restype, *function.argtypes)
    plain = (ctypes.c_void_p if hasattr(kind, "contents") else kind for kind in kinds)
    return ctypes.PYFUNCTYPE(*plain)(address_of(function))
