"""How every numba kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# A plain constant in a kernel is double precision, which halves the width of its vector instructions.
single = cast(Callable[[float], float], np.float32)
_Function = TypeVar("_Function", bound=Callable[..., Any])

# All of fastmath but its promise that there is no NaN or infinity: sensors send both.
_FAST_MATH = {"nsz", "arcp", "contract", "reassoc", "afn"}


def frozen(array: Array) -> Array:
    """Contiguous and read-only, however it came, since a kernel is compiled anew for each sort of array."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def kernel(function: _Function) -> _Function:
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath=_FAST_MATH)(function)
    with suppress(RuntimeError):  # with nowhere to keep it, it is compiled at each start
        compiled.enable_caching()
    return cast(_Function, compiled)
